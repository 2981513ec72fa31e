// Starts each source's candidates with the nodes of its list. The source itself fills the rest.

fn run(item: u32) {
    let slot = item / p.width;
    let place = item % p.width;
    var node = sources_get(slot);
    if place < lengths_get(slot) {
        node = lists_get(slot * p.k + place).x;
    }
    candidates_set(item, node);
}
