// Puts the nodes of a further list among each source's candidates, from place p.first on. The source
// itself stands in for a node that an earlier place has.
//
//@ input sources, lengths: array<u32>
//@ input lists: array<vec2u>
//@ output candidates: array<u32>
//@ number k: u32      entries of each list
//@ number first: u32
//@ number width: u32  candidates of each source

fn run(item: u32) {
    let slot = item / p.k;
    let place = item % p.k;
    let node = lists_get(item).x;
    var is_new = place < lengths_get(slot);
    for (var earlier = 0u; earlier < p.first; earlier++) {
        is_new &= candidates_get(slot * p.width + earlier) != node;
    }
    candidates_set(slot * p.width + p.first + place, select(sources_get(slot), node, is_new));
}
