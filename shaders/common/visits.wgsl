// What a walk from one source has left at the nodes that it reached: an open hash table of
// p.capacity buckets, four words each. Sums are in fixed point, so their order cannot matter.
//
//@ number capacity: u32

// The node plus one. Zero in an empty bucket.
const KEY = 0u;
// The mass after two steps, and above it the number of two-step paths.
const NEAR = 1u;
// The mass after three steps, and above it the flags.
const FAR = 2u;
// A byte for the two-step paths of each pair of directions.
const PATHS = 3u;

const WHOLE_MASS = 1u << 22u;
const ONE_PATH = 1u << 24u;
const MASS_BITS = ONE_PATH - 1u;
// The flags are the directions of the node's link with the source, and whether it is a candidate.
const FLAG_SHIFT = 24u;
const LISTED = 4u;
// Above the flags, a weighted first step leaves the strength of that link, from 0 to 31.
const STRENGTH_SHIFT = 27u;

fn mass(word: u32) -> f32 {
    return f32(word & MASS_BITS) / f32(WHOLE_MASS);
}

fn mixed(source: u32, node: u32) -> u32 {
    let bits = (node ^ (source * 0x85ebca6bu)) * 0x9e3779b1u;
    return (bits ^ (bits >> 15u)) * 0xc2b2ae35u;
}

// Nodes of a graph that fits in the table never collide.
fn first_bucket(node: u32) -> u32 {
    return node & (p.capacity - 1u);
}

// An odd stride passes every bucket, and the table is never full.
fn next_bucket(bucket: u32, node: u32) -> u32 {
    return (bucket + (((node * 0x9e3779b1u) >> 16u) | 1u)) & (p.capacity - 1u);
}
