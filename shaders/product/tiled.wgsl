// The dense product for real GPUs. A workgroup of DOWN x ACROSS threads stages STAGED_STEPS quads
// of steps from both operands in workgroup memory; each thread keeps ROW_QUADS x COL_QUADS blocks
// of 4 x 4 sums in registers. A thread's blocks are strided, so that neighbouring threads touch
// neighbouring quads.
//
// With HALF, operands and runs of 16 products are f16, which many cards do at twice the rate, and
// the runs are summed in f32.
//
// The including shader defines `emit(part, row, quad, sums)`, and `emit_column_sums`.
#include "product/staging"

alias Quad = vec4<{{ "f16" if HALF else "f32" }}>;

// Both are indexed by step, then by quad.
var<workgroup> a_staged: array<Quad, 4u * STAGED_STEPS * TILE_ROW_QUADS>;
var<workgroup> b_staged: array<Quad, 4u * STAGED_STEPS * TILE_COL_QUADS>;

// Shuffles the quads of a step, so that threads which store different steps meet no bank conflict.
fn swizzled(quad: u32, step_quad: u32) -> u32 {
    return quad ^ (step_quad * 8u / STAGED_STEPS);
}

#for name, quads in [("a", "TILE_ROW_QUADS"), ("b", "TILE_COL_QUADS")]
fn store_{{ name }}(quad: u32, step_quad: u32, block: mat4x4f) {
    let at = 4u * step_quad * {{ quads }} + swizzled(quad, step_quad);
#for j in range(4)
    {{ name }}_staged[at + {{ j }}u * {{ quads }}] = {{ "to_half" if HALF else "" }}(block[{{ j }}]);
#endfor
}
#endfor

fn run(group: u32, thread: u32) {
    let tile = tile_of(group);
    let down = thread / {{ ACROSS }}u;
    let across = thread % {{ ACROSS }}u;
#for c in range(COL_QUADS)
    var column_sums{{ c }} = vec4f();
#for row in range(4 * ROW_QUADS)
    var sums{{ row }}_{{ c }} = vec4f();
#endfor
#endfor

    fetch_operands(tile, tile.first_step, thread);
    for (var stage = tile.first_step; stage < tile.end_step; stage += STAGED_STEPS) {
        stage_operands(tile, stage, thread);
#set into = "run" if HALF else "sums"
        for (var first = 0u; first < 4u * STAGED_STEPS; first += 16u) {
#for c in range(COL_QUADS if HALF else 0)
#for row in range(4 * ROW_QUADS)
            var run{{ row }}_{{ c }} = Quad();
#endfor
#endfor
            for (var step = first; step < first + 16u; step++) {
#for r in range(ROW_QUADS)
                let a{{ r }} = a_staged[step * TILE_ROW_QUADS + swizzled(down, step / 4u) + {{ r * DOWN }}u];
#endfor
#for c in range(COL_QUADS)
                let b{{ c }} = b_staged[step * TILE_COL_QUADS + swizzled(across, step / 4u) + {{ c * ACROSS }}u];
#if COLUMN_SUMS
                column_sums{{ c }} += vec4f(b{{ c }});
#endif
#for row in range(4 * ROW_QUADS)
                {{ into }}{{ row }}_{{ c }} = fma(Quad(a{{ row // 4 }}[{{ row % 4 }}]), b{{ c }}, {{ into }}{{ row }}_{{ c }});
#endfor
#endfor
            }
#for c in range(COL_QUADS if HALF else 0)
#for row in range(4 * ROW_QUADS)
            sums{{ row }}_{{ c }} += vec4f(run{{ row }}_{{ c }});
#endfor
#endfor
        }
        workgroupBarrier();
    }

    let unscale = {{ "1.0 / (p.a_scale * p.b_scale)" if HALF else "1.0" }};
    let first_row = 4u * (tile.row * TILE_ROW_QUADS + down);
#for c in range(COL_QUADS)
    let quad{{ c }} = tile.col * TILE_COL_QUADS + across + {{ c * ACROSS }}u;
    if 4u * quad{{ c }} < p.n {
#for row in range(4 * ROW_QUADS)
        emit(tile.part, first_row + {{ row // 4 * 4 * DOWN + row % 4 }}u, quad{{ c }}, unscale * sums{{ row }}_{{ c }});
#endfor
#if COLUMN_SUMS
        if first_row == 0u {
            emit_column_sums(tile.part, quad{{ c }}, column_sums{{ c }}{{ " / p.b_scale" if HALF else "" }});
        }
#endif
    }
#endfor
}
