// A workgroup spreads one source's mass over three steps of a random walk, into a table of visits.
// In each step a node may pass its mass along as many links as its share of that step's budget,
// so neither a hub nor the size of the graph adds to the cost.
//
// With a query, it also adds the CHOSEN nodes of most mass to the source's candidates.
//
//@ input sources: array<u32>
//@ output visits: array<u32>   a hash table for each workgroup
//@ output scratch: array<u32>  p.scratch_words for each workgroup
//@ output? probes: array<u32>  PROBES for each source
//@ output? first_steps: array<u32>  only read: the links that the first step follows, as src/rerank/first_step.rs writes them
//@ number? first_step_words: u32
//@ number first_slot: u32      the first source's place in the batch
//@ number width: u32           candidates of each source
//@ number most_buckets, scratch_words: u32
//@ size MOST_NEIGHBOURS        that the first step reaches
//@ size BUDGET2, BUDGET3       the most links that the second and the third step follow
//@ size PROBES
#include "common/neighbourhoods"
#include "common/visits"
#if has.query
#include "common/lists"
#endif

const THREADS = {{ THREADS }}u;
// Path counts are bytes.
const MOST_FIRST_STEPS = 255u;
const TASK_LINKS = 8u;
// A task is a bucket, with the task's number among those of the bucket above it.
const BUCKET_BITS = 16u;

var<private> source: u32;
var<private> table: u32;
// A source's scratch words: how many buckets are taken, a list of those, and a list of tasks or keys.
var<private> used_list: u32;
var<private> work_list: u32;
var<workgroup> taken: atomic<u32>;
var<workgroup> tasks: atomic<u32>;

fn barrier() {
    storageBarrier();
    workgroupBarrier();
}

fn word(bucket: u32, field: u32) -> u32 {
    return table + 4u * bucket + field;
}

fn node_in(bucket: u32) -> u32 {
    return visits_load(word(bucket, KEY)) - 1u;
}

fn find_or_insert(node: u32) -> u32 {
    var bucket = first_bucket(node);
    loop {
        var key = visits_load(word(bucket, KEY));
        if key == 0u {
            // A claim can fail for no reason. The bucket is then tried again.
            if visits_claim(word(bucket, KEY), node + 1u) {
                scratch_set(used_list + atomicAdd(&taken, 1u), bucket);
            }
            key = visits_load(word(bucket, KEY));
        }
        if key == node + 1u {
            break;
        }
        bucket = select(next_bucket(bucket, node), bucket, key == 0u);
    }
    return bucket;
}

fn links_for(amount: u32, budget: u32, degree: u32) -> u32 {
    return min(degree, (amount >> 6u) * budget >> 16u);
}

fn add_tasks(bucket: u32, node: u32, amount: u32, budget: u32) {
    let count = (links_for(amount, budget, degree_of(node)) + TASK_LINKS - 1u) / TASK_LINKS;
    let first = work_list + 2u * atomicAdd(&tasks, count);
    for (var task = 0u; task < count; task++) {
        scratch_set(first + 2u * task, bucket | (task << BUCKET_BITS));
        scratch_set(first + 2u * task + 1u, amount);
    }
}

fn first_step(thread: u32) {
    let own = neighbours_of(source);
    if own.degree == 0u {
        return;
    }
    let inserted = min(own.degree, MOST_NEIGHBOURS);
    let sample = even_sample(inserted, own.degree, 0u);
    for (var index = thread; index < inserted; index += THREADS) {
        let place = place_in(sample, index);
        let node = graph_word(own.start + place);
        let bucket = find_or_insert(node);
        visits_store(word(bucket, FAR), directions(own, place) << FLAG_SHIFT);
#if not has.first_steps
        let walked = min(inserted, MOST_FIRST_STEPS);
        if index * walked % inserted < walked {
            add_tasks(bucket, node, WHOLE_MASS / walked, BUDGET2);
        }
#endif
    }
}

#if has.first_steps
fn weighted_first_step(slot: u32, thread: u32) {
    let start = slot * p.first_step_words;
    for (var index = thread; index < first_steps_get(start); index += THREADS) {
        let node = first_steps_get(start + 1u + 2u * index);
        let link = first_steps_get(start + 2u + 2u * index);
        let bucket = find_or_insert(node);
        visits_store(word(bucket, FAR), link & ~MASS_BITS);
        add_tasks(bucket, node, link & MASS_BITS, BUDGET2);
    }
}
#endif

fn plan_step3(thread: u32, reached: u32) {
    for (var index = thread; index < reached; index += THREADS) {
        let bucket = scratch_get(used_list + index);
        let amount = visits_load(word(bucket, NEAR)) & MASS_BITS;
        if links_for(amount, BUDGET3, 1u) > 0u && node_in(bucket) != source {
            add_tasks(bucket, node_in(bucket), amount, BUDGET3);
        }
    }
}

#for step in [2, 3]
fn step{{ step }}(thread: u32, count: u32) {
    for (var index = thread; index < count; index += THREADS) {
        let task = scratch_get(work_list + 2u * index);
        let amount = scratch_get(work_list + 2u * index + 1u);
        let from_bucket = task & ((1u << BUCKET_BITS) - 1u);
        let node = node_in(from_bucket);
        let around = neighbours_of(node);
        let links = links_for(amount, BUDGET{{ step }}, around.degree);
        let sample = even_sample(links, around.degree, mixed(source, node) >> 4u);
        let share = amount / links;
        let first = (task >> BUCKET_BITS) * TASK_LINKS;
#if step == 2
        let arrival = visits_load(word(from_bucket, FAR)) >> FLAG_SHIFT;
        let halves = (arrival & LINKS_OUT) | ((arrival & LINKS_IN) << 15u);
#endif
        for (var link = first; link < min(links, first + TASK_LINKS); link++) {
            let place = place_in(sample, link);
            let bucket = find_or_insert(graph_word(around.start + place));
#if step == 2
            visits_add(word(bucket, NEAR), ONE_PATH + share);
#if DIRECTED
            let onward = directions(around, place);
            visits_add(word(bucket, PATHS), halves * ((onward & LINKS_OUT) | ((onward & LINKS_IN) << 7u)));
#endif
#else
            visits_add(word(bucket, FAR), share);
#endif
        }
    }
}
#endfor

#if has.query
#include "common/choose"
#endif

#if has.probes
// Nodes of the source's own, whose vectors the candidates' are compared with.
fn write_probes(slot: u32, thread: u32) {
    let own = neighbours_of(source);
    let length = select(own.outward, own.degree, own.outward == 0u);
    for (var index = thread; index < PROBES; index += THREADS) {
        var probe = source;
        if length > 0u {
            probe = graph_word(own.start + index * (length / PROBES) + index * (length % PROBES) / PROBES);
        }
        probes_set(slot * PROBES + index, probe);
    }
}
#endif

fn run(group: u32, thread: u32) {
    let slot = p.first_slot + group;
    source = sources_get(slot);
    table = 4u * group * p.capacity;
    used_list = group * p.scratch_words + 1u;
    work_list = used_list + p.most_buckets;

    let earlier = scratch_get(used_list - 1u);
    for (var index = thread; index < earlier; index += THREADS) {
        let bucket = scratch_get(used_list + index);
#for field in ["KEY", "NEAR", "FAR", "PATHS"]
        visits_store(word(bucket, {{ field }}), 0u);
#endfor
    }
    if thread == 0u {
        atomicStore(&taken, 0u);
        atomicStore(&tasks, 0u);
    }
    barrier();
    first_step(thread);
    barrier();
#if has.first_steps
    weighted_first_step(slot, thread);
    barrier();
#endif
    step2(thread, atomicLoad(&tasks));
    barrier();
    if thread == 0u {
        atomicStore(&tasks, 0u);
    }
    barrier();
    plan_step3(thread, atomicLoad(&taken));
    barrier();
    step3(thread, atomicLoad(&tasks));
    barrier();
    if thread == 0u {
        scratch_set(used_list - 1u, atomicLoad(&taken));
    }
#if has.probes
    write_probes(slot, thread);
#endif
#if has.query
    choose(slot, thread, atomicLoad(&taken));
#endif
}
