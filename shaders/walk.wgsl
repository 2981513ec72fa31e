// A workgroup spreads one source's mass over three steps of a random walk, into a table of visits.
// In each step a node may pass its mass along as many links as its share of that step's budget,
// so neither a hub nor the size of the graph adds to the cost.
//
// With a query, it also adds the CHOSEN nodes of most mass to the source's candidates.
#include "common/neighbourhoods"
#include "common/visits"
#if has.query
#include "common/lists"
#endif

const THREADS = {{ THREADS }}u;
// Path counts are bytes.
const MOST_FIRST_STEPS = 255u;
const TASK_LINKS = 8u;
// A task is a seat, with the task's number among those of the seat above it.
const SEAT_BITS = 16u;

var<private> source: u32;
var<private> table: u32;
// A source's notes: how many seats are taken, those seats, and then room for tasks or for keys.
var<private> seats: u32;
var<private> room: u32;
var<workgroup> taken: atomic<u32>;
var<workgroup> tasks: atomic<u32>;

fn meet() {
    storageBarrier();
    workgroupBarrier();
}

fn word(seat: u32, field: u32) -> u32 {
    return table + 4u * seat + field;
}

fn node_in(seat: u32) -> u32 {
    return visits_load(word(seat, KEY)) - 1u;
}

fn take_seat(node: u32) -> u32 {
    var seat = first_seat(node);
    loop {
        var key = visits_load(word(seat, KEY));
        if key == 0u {
            // A claim can fail for no reason. The seat is then tried again.
            if visits_claim(word(seat, KEY), node + 1u) {
                notes_set(seats + atomicAdd(&taken, 1u), seat);
            }
            key = visits_load(word(seat, KEY));
        }
        if key == node + 1u {
            break;
        }
        seat = select(next_seat(seat, node), seat, key == 0u);
    }
    return seat;
}

fn links_for(amount: u32, budget: u32, degree: u32) -> u32 {
    return min(degree, (amount >> 6u) * budget >> 16u);
}

fn add_tasks(seat: u32, node: u32, amount: u32, budget: u32) {
    let count = (links_for(amount, budget, degree_of(node)) + TASK_LINKS - 1u) / TASK_LINKS;
    let first = room + 2u * atomicAdd(&tasks, count);
    for (var task = 0u; task < count; task++) {
        notes_set(first + 2u * task, seat | (task << SEAT_BITS));
        notes_set(first + 2u * task + 1u, amount);
    }
}

fn first_step(thread: u32) {
    let own = neighbours_of(source);
    if own.degree == 0u {
        return;
    }
    let seated = min(own.degree, MOST_NEIGHBOURS);
    let walked = min(seated, MOST_FIRST_STEPS);
    let sample = spread(seated, own.degree, 0u);
    for (var index = thread; index < seated; index += THREADS) {
        let place = place_in(sample, index);
        let node = graph_word(own.start + place);
        let seat = take_seat(node);
        visits_store(word(seat, FAR), directions(own, place) << FLAG_SHIFT);
        if index * walked % seated < walked {
            add_tasks(seat, node, WHOLE_MASS / walked, BUDGET2);
        }
    }
}

fn plan_step3(thread: u32, reached: u32) {
    for (var index = thread; index < reached; index += THREADS) {
        let seat = notes_get(seats + index);
        let amount = visits_load(word(seat, NEAR)) & MASS_BITS;
        if links_for(amount, BUDGET3, 1u) > 0u && node_in(seat) != source {
            add_tasks(seat, node_in(seat), amount, BUDGET3);
        }
    }
}

#for step in [2, 3]
fn step{{ step }}(thread: u32, count: u32) {
    for (var index = thread; index < count; index += THREADS) {
        let task = notes_get(room + 2u * index);
        let amount = notes_get(room + 2u * index + 1u);
        let from_seat = task & ((1u << SEAT_BITS) - 1u);
        let node = node_in(from_seat);
        let around = neighbours_of(node);
        let links = links_for(amount, BUDGET{{ step }}, around.degree);
        let sample = spread(links, around.degree, mixed(source, node) >> 4u);
        let share = amount / links;
        let first = (task >> SEAT_BITS) * TASK_LINKS;
#if step == 2
        let arrival = visits_load(word(from_seat, FAR)) >> FLAG_SHIFT;
        let halves = (arrival & LINKS_OUT) | ((arrival & LINKS_IN) << 15u);
#endif
        for (var link = first; link < min(links, first + TASK_LINKS); link++) {
            let place = place_in(sample, link);
            let seat = take_seat(graph_word(around.start + place));
#if step == 2
            visits_add(word(seat, NEAR), ONE_PATH + share);
#if DIRECTED
            let onward = directions(around, place);
            visits_add(word(seat, PATHS), halves * ((onward & LINKS_OUT) | ((onward & LINKS_IN) << 7u)));
#endif
#else
            visits_add(word(seat, FAR), share);
#endif
        }
    }
}
#endfor

#if has.query
#include "walk/choose"
#endif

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

fn run(group: u32, thread: u32) {
    let slot = p.first_slot + group;
    source = sources_get(slot);
    table = 4u * group * p.capacity;
    seats = group * p.note_words + 1u;
    room = seats + p.most_seats;

    let earlier = notes_get(seats - 1u);
    for (var index = thread; index < earlier; index += THREADS) {
        let seat = notes_get(seats + index);
#for field in ["KEY", "NEAR", "FAR", "PATHS"]
        visits_store(word(seat, {{ field }}), 0u);
#endfor
    }
    if thread == 0u {
        atomicStore(&taken, 0u);
        atomicStore(&tasks, 0u);
    }
    meet();
    first_step(thread);
    meet();
    step2(thread, atomicLoad(&tasks));
    meet();
    if thread == 0u {
        atomicStore(&tasks, 0u);
    }
    meet();
    plan_step3(thread, atomicLoad(&taken));
    meet();
    step3(thread, atomicLoad(&tasks));
    meet();
    if thread == 0u {
        notes_set(seats - 1u, atomicLoad(&taken));
    }
    write_probes(slot, thread);
#if has.query
    choose(slot, thread, atomicLoad(&taken));
#endif
}
