// out[row] = the weighted sum of the table rows that it picks. Later chunks add to the first.

fn run(item: u32) {
    let row = row_of(item);
    let quad = item % QUADS;
    var sum = vec4f();
    if p.first_row > 0u {
        sum = out_get(row, quad);
    }
    for (var at = row * FAN; at < (row + 1u) * FAN; at++) {
        let pick = picks_get(at);
        let local = pick.x - p.first_row;
        if local < p.chunk_rows {
            sum = fma(vec4f(bitcast<f32>(pick.y)), chunk_get(local, quad), sum);
        }
    }
    out_set(row, quad, sum);
}
