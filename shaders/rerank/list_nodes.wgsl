// Starts each source's candidates with the nodes of its list. The next p.from_host stay as the host
// wrote them, unless the list has them too. The source itself fills the rest.
//
//@ input sources, lengths: array<u32>
//@ input lists: array<vec2u>
//@ output candidates: array<u32>
//@ number k: u32      entries of each list
//@ number from_host: u32
//@ number width: u32  candidates of each source

fn is_listed(slot: u32, node: u32) -> bool {
    var found = false;
    for (var place = 0u; place < lengths_get(slot); place++) {
        found |= lists_get(slot * p.k + place).x == node;
    }
    return found;
}

fn run(item: u32) {
    let slot = item / p.width;
    let place = item % p.width;
    var node = sources_get(slot);
    if place < lengths_get(slot) {
        node = lists_get(slot * p.k + place).x;
    } else if place >= p.k && place < p.k + p.from_host && !is_listed(slot, candidates_get(item)) {
        node = candidates_get(item);
    }
    candidates_set(item, node);
}
