// Copies STAGED_STEPS quads of steps of both operands to workgroup memory, with zeros past the end.
// Each thread fetches its blocks a stage early, so that they arrive while it multiplies.
//
// The including shader defines `store_a` and `store_b`. They take a quad of the tile's rows or
// columns, a quad of steps, and the block there, which has a column for each step.
#include "product/tile"

const TILE_ROW_QUADS = {{ DOWN * ROW_QUADS }}u;
const TILE_COL_QUADS = {{ ACROSS * COL_QUADS }}u;
const STAGED_STEPS = {{ STAGED_STEPS }}u;
const A_BLOCKS = STAGED_STEPS * TILE_ROW_QUADS;
const B_BLOCKS = STAGED_STEPS * TILE_COL_QUADS;
#set own_blocks = (STAGED_STEPS * (DOWN * ROW_QUADS + ACROSS * COL_QUADS) + THREADS - 1) // THREADS

// The blocks of the next stage, as they are stored.
#for own in range(own_blocks)
var<private> fetched{{ own }}: mat4x4f;
#endfor

// An operand lies along k if a row of its matrix holds consecutive steps.
#for name, along_k, extent, quads, place in [
    ("a", "A_TRANSPOSED == 0u", "p.m", "TILE_ROW_QUADS", "tile.row"),
    ("b", "B_TRANSPOSED == 1u", "p.n", "TILE_COL_QUADS", "tile.col")]
// A block's quad in the tile, and its quad of steps. Neighbouring threads load neighbouring addresses.
fn place_of_{{ name }}(index: u32) -> vec2u {
    let steps_first = vec2u(index / STAGED_STEPS, index % STAGED_STEPS);
    return select(vec2u(index % {{ quads }}, index / {{ quads }}), steps_first, {{ along_k }});
}

// Indices past an edge are clamped.
fn fetch_{{ name }}(tile: Tile, stage: u32, index: u32) -> mat4x4f {
    let place = place_of_{{ name }}(index) + vec2u({{ place }} * {{ quads }}, stage);
    let last = vec2u({{ extent }}, p.k) - 1u;
    let stored = select(vec4u(place.yx, last.yx), vec4u(place, last), {{ along_k }});
    let rows = min(4u * stored.x + vec4u(0u, 1u, 2u, 3u), vec4u(stored.z));
    let quad = min(stored.y, stored.w / 4u);
    return mat4x4f(
        {{ name }}_get(rows.x, quad), {{ name }}_get(rows.y, quad),
        {{ name }}_get(rows.z, quad), {{ name }}_get(rows.w, quad));
}

fn stage_{{ name }}(tile: Tile, stage: u32, index: u32, stored: mat4x4f) {
    let place = place_of_{{ name }}(index);
    let live = inside(stage + place.y, min(p.k, 4u * tile.end_step));
    var block = stored;
    if {{ along_k }} {
        block = transpose(stored);
    }
#for step in range(4)
    block[{{ step }}] = select(vec4f(), block[{{ step }}], live[{{ step }}]);
#endfor
#if HALF
    block *= p.{{ name }}_scale;
#endif
    store_{{ name }}(place.x, place.y, block);
}
#endfor

fn fetch_operands(tile: Tile, stage: u32, thread: u32) {
#for own in range(own_blocks)
    let index{{ own }} = thread + {{ own * THREADS }}u;
    if index{{ own }} < A_BLOCKS {
        fetched{{ own }} = fetch_a(tile, stage, index{{ own }});
    } else if index{{ own }} < A_BLOCKS + B_BLOCKS {
        fetched{{ own }} = fetch_b(tile, stage, index{{ own }} - A_BLOCKS);
    }
#endfor
}

// Stages what was fetched for `stage`, waits for the other threads, and fetches for the next.
fn stage_operands(tile: Tile, stage: u32, thread: u32) {
#for own in range(own_blocks)
    let index{{ own }} = thread + {{ own * THREADS }}u;
    if index{{ own }} < A_BLOCKS {
        stage_a(tile, stage, index{{ own }}, fetched{{ own }});
    } else if index{{ own }} < A_BLOCKS + B_BLOCKS {
        stage_b(tile, stage, index{{ own }} - A_BLOCKS, fetched{{ own }});
    }
#endfor
    workgroupBarrier();
    if stage + STAGED_STEPS < tile.end_step {
        fetch_operands(tile, stage + STAGED_STEPS, thread);
    }
}
