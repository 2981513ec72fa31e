// The features of each pair that the embeddings give, for the candidates in this chunk of the
// table: the dot product, and how close the candidate's vector lies to the source's probes: on
// average, to the nearest, and to any. The source's node features follow.
//
//@ input? candidates: array<u32>           without them, the chunk has the candidates' rows in order
//@ input sources, source_features: matrix  a row for each source
//@ input probes: matrix                    PROBES rows for each source: the vectors of some of its own links
//@ input chunk: matrix
//@ output out: matrix                      a row for each candidate
//@ number width: u32                       candidates of each source
//@ number first_row, chunk_rows: u32       where the chunk lies in the table
//@ size QUADS                              in a vector
//@ constant PROBES
//@ constant ACTIVITY                       whether the source's activity ends the row

fn run(group: u32, thread: u32) {
    let slot = group / (p.width / {{ THREADS }}u);
    let row = group * {{ THREADS }}u + thread;
    // Nodes below the chunk wrap round to large numbers.
    let local = {{ "candidates_get(row)" if has.candidates else "row" }} - p.first_row;
    if local >= p.chunk_rows {
        return;
    }
    var product = 0.0;
#for set in range(PROBES // 4)
    var distances{{ set }} = vec4f();
#endfor
    for (var quad = 0u; quad < QUADS; quad++) {
        let value = chunk_get(local, quad);
        product += dot(value, sources_get(slot, quad));
#for probe in range(PROBES)
        let gap{{ probe }} = value - probes_get(slot * {{ PROBES }}u + {{ probe }}u, quad);
        distances{{ probe // 4 }}[{{ probe % 4 }}] += dot(gap{{ probe }}, gap{{ probe }});
#endfor
    }
    var nearest = LOWEST;
    var sum = 0.0;
    var mean = 0.0;
#for set in range(PROBES // 4)
    nearest = max(nearest, largest(-0.5 * distances{{ set }}));
#endfor
#for set in range(PROBES // 4)
    mean -= total(distances{{ set }}) / {{ 2 * PROBES }}.0;
    sum += total(safe_exp(-0.5 * distances{{ set }} - nearest));
#endfor
    out_set(row, 0u, vec4f(product, mean, nearest, nearest + log(sum)));
    out_set(row, 1u, source_features_get(slot, 0u));
#if ACTIVITY
    // The four quads before it are the target's. succession.wgsl writes the last column.
    out_set(row, 6u, vec4f(source_features_get(slot, 1u).xyz, 0.0));
#endif
}
