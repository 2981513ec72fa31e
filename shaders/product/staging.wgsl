// Copies STAGED_STEPS quads of steps of both operands to workgroup memory, with zeros past the end.
// The including shader defines `store_a` and `store_b`, which take the quad, the step and a block.
#include "product/blocks"

const TILE_ROW_QUADS = {{ DOWN * ROW_QUADS }}u;
const TILE_COL_QUADS = {{ ACROSS * COL_QUADS }}u;
const STAGED_STEPS = {{ STAGED_STEPS }}u;

fn stage_operands(tile: Tile, stage: u32, thread: u32) {
#for name, quads, along_k in [("a", "TILE_ROW_QUADS", not A_TRANSPOSED), ("b", "TILE_COL_QUADS", B_TRANSPOSED)]
    for (var index = thread; index < STAGED_STEPS * {{ quads }}; index += {{ THREADS }}u) {
        // Neighbouring threads load neighbouring addresses.
        let step = index {{ "% STAGED_STEPS" if along_k else "/ " ~ quads }};
        let quad = index {{ "/ STAGED_STEPS" if along_k else "% " ~ quads }};
        var block = mat4x4f();
        if stage + step < tile.end_step {
#if name == "a"
            block = a_block(tile.row * TILE_ROW_QUADS + quad, stage + step, true);
#else
            block = b_block(stage + step, tile.col * TILE_COL_QUADS + quad, true);
#endif
        }
#if HALF
        block *= p.{{ name }}_scale;
#endif
        store_{{ name }}(quad, step, block);
    }
#endfor
}
