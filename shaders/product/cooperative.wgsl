// The dense product on matrix units: f16 inputs, f32 sums. A workgroup stages STAGED_STEPS quads of
// steps from both operands. Its four subgroups each own a quarter of the tile, as DOWN_UNITS x
// ACROSS_UNITS matrices of UNIT x UNIT. THREADS is four of the largest subgroups; if the driver
// picks smaller ones, the surplus ones repeat the work of the first four and store nothing new.
//
// The including shader defines `emit(part, row, quad, sums)`, and `emit_column_sums`.
#include "product/staging"

#set DOWN_UNITS = 2 * DOWN * ROW_QUADS // UNIT
#set ACROSS_UNITS = 2 * ACROSS * COL_QUADS // UNIT
const UNIT = {{ UNIT }}u;
const TILE_ROWS = 4u * TILE_ROW_QUADS;
const TILE_COLS = 4u * TILE_COL_QUADS;
// Padded by 16 bytes, which keeps rows aligned and spreads them over the memory banks.
const A_STRIDE = 4u * STAGED_STEPS + 8u;
const B_STRIDE = TILE_COLS + 8u;

alias Left = coop_mat{{ UNIT }}x{{ UNIT }}<f16, A>;
alias Right = coop_mat{{ UNIT }}x{{ UNIT }}<f16, B>;
alias Sums = coop_mat{{ UNIT }}x{{ UNIT }}<f32, C>;

var<workgroup> a_staged: array<f16, TILE_ROWS * A_STRIDE>;
var<workgroup> b_staged: array<f16, 4u * STAGED_STEPS * B_STRIDE>;
// One row of units from each subgroup: 2 * UNIT rows of the tile.
var<workgroup> results: array<f32, 2u * UNIT * TILE_COLS>;

#for name, row, col in [("a", "quad", "step"), ("b", "step", "quad")]
fn store_{{ name }}(quad: u32, step: u32, block: mat4x4f) {
    let by_row = {{ "transpose(block)" if name == "a" else "block" }};
#for i in range(4)
    let values{{ i }} = to_half(by_row[{{ i }}]);
#for j in range(4)
    {{ name }}_staged[(4u * {{ row }} + {{ i }}u) * {{ name | upper }}_STRIDE + 4u * {{ col }} + {{ j }}u] = values{{ i }}[{{ j }}];
#endfor
#endfor
}
#endfor

fn run(group: u32, thread: u32) {
    let tile = tile_of(group);
    let down = subgroup / 2u % 2u;
    let first_row = down * TILE_ROWS / 2u;
    let first_col = subgroup % 2u * TILE_COLS / 2u;
    let unscale = 1.0 / (p.a_scale * p.b_scale);
#for r in range(DOWN_UNITS)
#for c in range(ACROSS_UNITS)
    var sums{{ r }}_{{ c }} = Sums();
#endfor
#endfor
    var column_sums = vec4f();

    fetch_operands(tile, tile.first_step, thread);
    for (var stage = tile.first_step; stage < tile.end_step; stage += STAGED_STEPS) {
        stage_operands(tile, stage, thread);
        for (var step = 0u; step < 4u * STAGED_STEPS; step += UNIT) {
#for c in range(ACROSS_UNITS)
            let b{{ c }} = coopLoadT<Right>(&b_staged[step * B_STRIDE + first_col + {{ c * UNIT }}u], B_STRIDE);
#endfor
#for r in range(DOWN_UNITS)
            let a{{ r }} = coopLoadT<Left>(&a_staged[(first_row + {{ r * UNIT }}u) * A_STRIDE + step], A_STRIDE);
#for c in range(ACROSS_UNITS)
            sums{{ r }}_{{ c }} = coopMultiplyAdd(a{{ r }}, b{{ c }}, sums{{ r }}_{{ c }});
#endfor
#endfor
        }
#if COLUMN_SUMS
        if tile.row == 0u && thread < TILE_COLS / 4u {
            for (var step = 0u; step < 4u * STAGED_STEPS; step++) {
                let at = step * B_STRIDE + 4u * thread;
                column_sums += vec4f(vec4(b_staged[at], b_staged[at + 1u], b_staged[at + 2u], b_staged[at + 3u]));
            }
        }
#endif
        workgroupBarrier();
    }

#for r in range(DOWN_UNITS)
#for c in range(ACROSS_UNITS)
    coopStoreT(sums{{ r }}_{{ c }}, &results[down * UNIT * TILE_COLS + first_col + {{ c * UNIT }}u], TILE_COLS);
#endfor
    workgroupBarrier();
    for (var at = 4u * thread; at < 2u * UNIT * TILE_COLS; at += {{ 4 * THREADS }}u) {
        let line = at / TILE_COLS;
        let row = tile.row * TILE_ROWS + line / UNIT * TILE_ROWS / 2u + {{ r * UNIT }}u + line % UNIT;
        let col = tile.col * TILE_COLS + at % TILE_COLS;
        if col < p.n {
            emit(tile.part, row, col / 4u, unscale * vec4f(results[at], results[at + 1u], results[at + 2u], results[at + 3u]));
        }
    }
    workgroupBarrier();
#endfor
#if COLUMN_SUMS
    let quad = tile.col * TILE_COLS / 4u + thread;
    if tile.row == 0u && thread < TILE_COLS / 4u && 4u * quad < p.n {
        emit_column_sums(tile.part, quad, column_sums / p.b_scale);
    }
#endif
}
