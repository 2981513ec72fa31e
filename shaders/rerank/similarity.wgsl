// One feature of each pair: the dot product of its source's row and its candidate's, for the
// candidates in this chunk of the table.
//
//@ input? candidates: array<u32>      without them, the chunk has the candidates' rows in order
//@ input sources: matrix              a row for each source
//@ input chunk: matrix
//@ output out: matrix                 a quad for each candidate
//@ number width: u32                  candidates of each source
//@ number first_row, chunk_rows: u32  where the chunk lies in the table
//@ number column: u32                 of the quad
//@ size QUADS                         in a row

fn run(group: u32, thread: u32) {
    let slot = group / (p.width / {{ THREADS }}u);
    let row = group * {{ THREADS }}u + thread;
    // Nodes below the chunk wrap round to large numbers.
    let local = {{ "candidates_get(row)" if has.candidates else "row" }} - p.first_row;
    if local >= p.chunk_rows {
        return;
    }
    var products = vec4f();
    for (var quad = 0u; quad < QUADS; quad++) {
        products = fma(chunk_get(local, quad), sources_get(slot, quad), products);
    }
    // The scale gives a cosine about the spread of the other features.
    let feature = vec4f(4.0 * total(products));
    out_set(row, 0u, select(out_get(row, 0u), feature, vec4u(0u, 1u, 2u, 3u) == vec4u(p.column)));
}
