// One feature of each pair: the candidate's score among the successors of the source's last targets.
//
//@ input candidates: array<u32>
//@ input successors: array<u32>  for each source: their number, then pairs of a node and its score, by node
//@ output out: matrix            a quad for each candidate, which it ends
//@ number width: u32             candidates of each source
//@ number source_words: u32

fn run(row: u32) {
    let start = row / p.width * p.source_words;
    let candidate = candidates_get(row);
    var low = 0u;
    var high = successors_get(start);
    var score = 0.0;
    // The range halves, so this ends within nine turns.
    while low < high {
        let middle = (low + high) / 2u;
        let node = successors_get(start + 1u + 2u * middle);
        score = select(score, bitcast<f32>(successors_get(start + 2u + 2u * middle)), node == candidate);
        low = select(low, middle + 1u, node <= candidate);
        high = select(high, middle, node >= candidate);
    }
    out_set(row, 0u, vec4f(out_get(row, 0u).xyz, log(1.0 + 1e4 * score)));
}
