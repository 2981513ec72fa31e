// Scales each row to length one. A row of zeros stays as it is.
#include "common/rows"

fn run_row(row: u32, lane: u32, live: bool) {
    var squares = vec4f();
    for (var quad = lane; quad < QUADS; quad += LANES) {
        let value = x_get(row, quad);
        squares = fma(value, value, squares);
    }
    let scale = 1.0 / max(sqrt(row_sum(total(squares))), 1e-12);
    if live {
        for (var quad = lane; quad < QUADS; quad += LANES) {
            out_set(row, quad, scale * x_get(row, quad));
        }
    }
}
