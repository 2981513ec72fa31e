// The last dispatch of every pass. src/gpu/ledger.rs says why.

struct Counts {
    // Every pass up to this one has run to its end.
    confirmed: u32,
    announced: u32,
}
@group(0) @binding(0) var<storage, read_write> counts: Counts;

// Ends a submission.
@compute @workgroup_size(1)
fn confirm() {
    if counts.announced == counts.confirmed + 1u {
        counts.confirmed = counts.announced;
    }
}

// Ends an earlier pass of a submission.
@compute @workgroup_size(1)
fn tally() {
    counts.confirmed += 1u;
}
