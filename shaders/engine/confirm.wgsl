// The last dispatch of every submission. src/gpu/ledger.rs says why.

struct Counts {
    // Every submission up to this one has run to its end.
    confirmed: u32,
    announced: u32,
}
@group(0) @binding(0) var<storage, read_write> counts: Counts;

@compute @workgroup_size(1)
fn main() {
    if counts.announced == counts.confirmed + 1u {
        counts.confirmed = counts.announced;
    }
}
