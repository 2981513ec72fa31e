// The dense product for lavapipe, where a load that differs between lanes costs ten times one that
// does not. A thread owns one quad of columns in 4 * ROW_QUADS rows, so each load from B feeds
// hundreds of multiplications, and all lanes read A at the same address. Wide products first copy
// A to workgroup memory, which is cheaper to read.
//
// The including shader defines `emit(part, row, quad, sums)`, and `emit_column_sums`.
#include "product/blocks"

#if STAGED_STEPS
var<workgroup> staged: array<vec4f, {{ 4 * ROW_QUADS * STAGED_STEPS }}>;
#endif

fn add_products(sums: vec4f, a: vec4f, b: mat4x4f) -> vec4f {
    return fma(vec4f(a.w), b[3], fma(vec4f(a.z), b[2], fma(vec4f(a.y), b[1], fma(vec4f(a.x), b[0], sums))));
}

fn run(group: u32, thread: u32) {
    let tile = tile_of(group);
    let first_quad = tile.row * {{ ROW_QUADS }}u;
    let col_quad = tile.col * {{ THREADS }}u + thread;
#for row in range(4 * ROW_QUADS)
    var sums{{ row }} = vec4f();
#endfor
    var column_sums = vec4f();

#if STAGED_STEPS
    for (var stage = tile.first_step; stage < tile.end_step; stage += {{ STAGED_STEPS }}u) {
        let steps = min({{ STAGED_STEPS }}u, tile.end_step - stage);
        workgroupBarrier();
        for (var index = thread; index < steps * {{ ROW_QUADS }}u; index += {{ THREADS }}u) {
            let block = a_block(first_quad + index % {{ ROW_QUADS }}u, stage + index / {{ ROW_QUADS }}u);
#for i in range(4)
            staged[4u * index + {{ i }}u] = block[{{ i }}];
#endfor
        }
        workgroupBarrier();
#else
    {
        let stage = tile.first_step;
        let steps = tile.end_step - stage;
#endif
        for (var step = 0u; step < steps; step++) {
            let b = b_block(stage + step, col_quad);
#if COLUMN_SUMS
            column_sums += (b[0] + b[1]) + (b[2] + b[3]);
#endif
#for quad in range(ROW_QUADS)
#if not STAGED_STEPS
            let a{{ quad }} = a_block(first_quad + {{ quad }}u, stage + step);
#endif
#for row in range(4 * quad, 4 * quad + 4)
#if STAGED_STEPS
            sums{{ row }} = add_products(sums{{ row }}, staged[step * {{ 4 * ROW_QUADS }}u + {{ row }}u], b);
#else
            sums{{ row }} = add_products(sums{{ row }}, a{{ quad }}[{{ row % 4 }}], b);
#endif
#endfor
#endfor
        }
    }

    if 4u * col_quad < p.n {
#for row in range(4 * ROW_QUADS)
        emit(tile.part, 4u * first_quad + {{ row }}u, col_quad, sums{{ row }});
#endfor
#if COLUMN_SUMS
        if tile.row == 0u {
            emit_column_sums(tile.part, col_quad, column_sums);
        }
#endif
    }
}
