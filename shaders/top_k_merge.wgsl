// Moves each source's candidates into its list, a heap of (target, score) with the worst on top.
// Known links are dropped here. STAGE is "start", "merge", or "sort" to order a list best first.
#include "common/hash"
#include "common/lists"

var<private> heap: u32;
var<private> source: u32;

fn is_worse(a: vec2u, b: vec2u) -> bool {
    let scores = bitcast<vec2f>(vec2u(a.y, b.y));
    if scores.x != scores.y {
        return scores.x < scores.y;
    }
    // Equal scores fall in a random order, so that a constant model measures at chance.
    let a_ticket = hash(vec4u(p.seed, 0x74696573u, source, a.x)).x;
    let b_ticket = hash(vec4u(p.seed, 0x74696573u, source, b.x)).x;
    return a_ticket < b_ticket || (a_ticket == b_ticket && a.x > b.x);
}

// Puts `entry` in place of the top of a heap of `len` entries. Ends within log2(len) turns.
fn replace_top(entry: vec2u, len: u32) {
    var hole = 0u;
    while 2u * hole + 1u < len {
        let left = 2u * hole + 1u;
        let right = min(left + 1u, len - 1u);
        let left_entry = lists_get(heap + left);
        let right_entry = lists_get(heap + right);
        let goes_right = right != left && is_worse(right_entry, left_entry);
        let child = select(left_entry, right_entry, goes_right);
        if !is_worse(child, entry) {
            break;
        }
        lists_set(heap + hole, child);
        hole = select(left, right, goes_right);
    }
    lists_set(heap + hole, entry);
}

// Adds `entry` to a heap of `len` entries. Ends within log2(len) turns.
fn push(entry: vec2u, len: u32) {
    var hole = len;
    while hole > 0u {
        let parent = lists_get(heap + (hole - 1u) / 2u);
        if !is_worse(entry, parent) {
            break;
        }
        lists_set(heap + hole, parent);
        hole = (hole - 1u) / 2u;
    }
    lists_set(heap + hole, entry);
}

fn run(slot: u32) {
    heap = slot * p.k;
    source = query_source(slot);
#if STAGE == "start"
    lengths_set(slot, 0u);
#if has.bars
    bars_set(slot, LOWEST);
#endif
#elif STAGE == "merge"
#if has.counts
    let span = vec2u(0u, counts_get(slot));
#else
    let span = vec2u(p.first, p.end);
#endif
    var len = lengths_get(slot);
    for (var index = span.x; index < span.y; index++) {
        let entry = candidates_get(slot * p.capacity + index);
        if (len < p.k || is_worse(lists_get(heap), entry)) && entry.x != source {
            if is_allowed(entry.x) && !query_holds(slot, entry.x) {
                if len < p.k {
                    push(entry, len);
                    len++;
                } else {
                    replace_top(entry, len);
                }
            }
        }
    }
    lengths_set(slot, len);
#if has.counts
    counts_set(slot, 0u);
    if len == p.k {
        bars_set(slot, bitcast<f32>(lists_get(heap).y));
    }
#endif
#else
    for (var len = lengths_get(slot); len > 1u; len--) {
        let last = lists_get(heap + len - 1u);
        lists_set(heap + len - 1u, lists_get(heap));
        replace_top(last, len - 1u);
    }
#endif
}
