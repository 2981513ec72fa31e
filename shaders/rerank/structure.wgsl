// The features of each pair that the graph gives. A thread looks its candidate and the candidate's
// neighbours up among the source's visits, which adds one step to the walk where it matters.
// src/rerank/features.rs names the features. A saved second stage depends on their order and scales.
//
//@ input sources, candidates: array<u32>
//@ input visits: array<vec2u>  the tables that walk.wgsl filled
//@ output features: matrix     a row for each candidate
//@ number first_slot: u32      the first source's place in the batch
//@ number width: u32           candidates of each source
//@ size MOST_LINKS             of a candidate, that are looked up
#include "common/neighbourhoods"
#include "common/visits"

var<private> table: u32;

// The words of the node's bucket, or zeros.
fn visit(node: u32) -> vec4u {
    var bucket = first_bucket(node);
    var front = visits_get(table + 2u * bucket);
    while front[KEY] != 0u && front[KEY] != node + 1u {
        bucket = next_bucket(bucket, node);
        front = visits_get(table + 2u * bucket);
    }
    var back = vec2u();
    if front[KEY] != 0u {
        back = visits_get(table + 2u * bucket + 1u);
    }
    return vec4u(front, back);
}

// Counts of the paths whose two links go: out and out, out and in, in and out, in and in.
fn paths(words: vec4u) -> vec4f {
#if DIRECTED
    return vec4f((vec4u(words[PATHS]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u));
#else
    return vec4f(f32(words[NEAR] / ONE_PATH));
#endif
}

fn degrees(node: Neighbours) -> vec3f {
    return vec3f(vec3u(node.outward, node.inward, node.outward + node.inward - node.degree));
}

fn run(group: u32, thread: u32) {
    let groups_per_source = p.width / {{ THREADS }}u;
    let slot = p.first_slot + group / groups_per_source;
    table = 2u * (group / groups_per_source) * p.capacity;
    let row = slot * p.width + group % groups_per_source * {{ THREADS }}u + thread;
    let source = sources_get(slot);
    let candidate = candidates_get(row);
    if candidate == source {
        return;
    }
    let own = neighbours_of(source);
    let around = neighbours_of(candidate);
    let links = min(around.degree, MOST_LINKS);
    let sample = even_sample(max(links, 1u), max(around.degree, 1u), 0u);

    // Sums over the shared neighbours, and over all neighbours that the walk reached.
    var common_sums = vec4f();
    var three_steps = vec4f();
    var alike = vec4f();
    var peaks = vec2f();
    var further = 0.0;
    for (var link = 0u; link < links; link++) {
        let place = place_in(sample, link);
        let node = graph_word(around.start + place);
        let words = visit(node);
        if words[KEY] == 0u || node == source {
            continue;
        }
        let degree = f32(degree_of(node));
        let is_shared = f32(((words[FAR] >> FLAG_SHIFT) & (LINKS_OUT | LINKS_IN)) != 0u);
        let count = f32(words[NEAR] / ONE_PATH);
        let near = mass(words[NEAR]);
        let scale = inverseSqrt(degree * f32(own.degree));
        let cosine = count * scale;
        let directed = paths(words) * scale * f32(directions(around, place) >= LINKS_IN);
        common_sums += is_shared * vec4f(1.0, 1.0 / log(degree + 1.0), 1.0 / degree, count);
        three_steps += vec4f(near / degree, near * inverseSqrt(degree), cosine, mass(words[FAR]) / degree);
        alike += vec4f(cosine * cosine * cosine, directed.y * directed.y, directed.x, is_shared * count / degree);
        peaks = max(peaks, vec2f(cosine, is_shared / degree));
        further += f32(count > 0.0) * (1.0 - is_shared);
    }
    let weight = f32(around.degree) / f32(max(links, 1u));
    let words = visit(candidate);
    let back = visit(source);
    let near = mass(words[NEAR]);
    let pagerank = near + weight * (0.7 * three_steps.x + 0.5 * three_steps.w);
    let strength = f32(1u + (words[FAR] >> STRENGTH_SHIFT));
    let links_back = f32(((words[FAR] >> FLAG_SHIFT) & LINKS_IN) != 0u) * strength * {{ 6.0 if DIRECTED else 0.0 }};

    // Each scale brings the smallest value that matters to about one, ahead of the logarithm.
    let walk_mass = vec4f(1e6 * pagerank, 1e4 * near, 1e4 * mass(words[FAR]), 3.0 * f32(words[NEAR] / ONE_PATH));
    let paths_by_direction = 3.0 * paths(words);
    let common_neighbours = weight * common_sums * vec4f(3.0, 10.0, 100.0, 3.0);
    let longer_walks = weight * three_steps * vec4f(1e5, 1e4, 30.0, 1e5);
    let similarities = weight * alike * vec4f(3000.0, 300.0, 30.0, 30.0);
    let peaks_and_reach = vec4f(peaks * vec2f(30.0, 100.0), 3.0 * weight * further, links_back);
    let target_degrees = vec4f(degrees(around), 100.0 * mass(back[NEAR]));
    let source_degrees = vec4f(degrees(own), 1000.0 * mass(back[FAR]));
    let features = array(
        walk_mass,
        paths_by_direction,
        common_neighbours,
        longer_walks,
        similarities,
        peaks_and_reach,
        target_degrees,
        source_degrees,
    );
#for quad in range(8)
    features_set(row, {{ quad }}u, log(1.0 + features[{{ quad }}]));
#endfor
}
