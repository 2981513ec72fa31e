// What every kernel starts with: its numbers as `p`, its bindings, an accessor for each operand,
// and the entry point. src/gpu/kernel.rs supplies the description.

#if HALF
enable f16;
#endif
#if UNIT
enable wgpu_cooperative_matrix;
#endif

#for name, value in kernel.sizes
const {{ name }} = {{ value }}u;
#endfor

struct Numbers {
#for name, type in kernel.numbers
    {{ name }}: {{ type }},
#endfor
}
@group(0) @binding(0) var<uniform> p: Numbers;

// Lavapipe pays for each scalar that it loads, whatever its size, so it loads 64 bits at a time.
#set packed = {"vec4f": "vec2<u64>", "vec2u": "u64"} if PACKED else {}
#if PACKED
fn unpack_vec2u(bits: u64) -> vec2u {
    return vec2u(u32(bits), u32(bits >> 32u));
}

fn pack_vec2u(words: vec2u) -> u64 {
    return u64(words.x) | (u64(words.y) << 32u);
}

fn unpack_vec4f(bits: vec2<u64>) -> vec4f {
    return bitcast<vec4f>(vec4u(unpack_vec2u(bits.x), unpack_vec2u(bits.y)));
}

fn pack_vec4f(quad: vec4f) -> vec2<u64> {
    let words = bitcast<vec4u>(quad);
    return vec2(pack_vec2u(words.xy), pack_vec2u(words.zw));
}
#endif

// A table of f16 is read and written as f32.
#if kernel.bindings | selectattr("element", "==", "half_quad") | list
#set packed = dict(packed, half_quad="u64" if PACKED else "vec2u")
alias half_quad = vec4f;

fn unpack_half_quad(bits: {{ packed.half_quad }}) -> vec4f {
    let words = {{ "unpack_vec2u" if PACKED else "" }}(bits);
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

fn pack_half_quad(quad: vec4f) -> {{ packed.half_quad }} {
    // A NaN stays one, so that divergence still shows.
    let held = select(quad, sign(quad) * 65504.0, abs(quad) > vec4f(65504.0));
    return {{ "pack_vec2u" if PACKED else "" }}(vec2u(pack2x16float(held.xy), pack2x16float(held.zw)));
}
#endif

#for binding in kernel.bindings
@group(0) @binding({{ loop.index }})
var<storage, {{ "read_write" if binding.writable else "read" }}>
    buffer{{ loop.index0 }}: array<{{ packed[binding.element] or binding.element }}>;
#endfor

#for operand in kernel.operands
#set name = operand.name
#set type = kernel.bindings[operand.binding].element
#set place = "row: u32, quad: u32" if operand.matrix else "index: u32"
#set offset = "row * p." ~ name ~ "_stride + quad" if operand.matrix else "index"
#set slot = "buffer" ~ operand.binding ~ "[p." ~ name ~ "_start + " ~ offset ~ "]"
#if type == "atomic<u32>"
fn {{ name }}_add({{ place }}, value: u32) -> u32 {
    return atomicAdd(&{{ slot }}, value);
}

fn {{ name }}_swap({{ place }}, value: u32) -> u32 {
    return atomicExchange(&{{ slot }}, value);
}

fn {{ name }}_load({{ place }}) -> u32 {
    return atomicLoad(&{{ slot }});
}

fn {{ name }}_store({{ place }}, value: u32) {
    atomicStore(&{{ slot }}, value);
}

fn {{ name }}_claim({{ place }}, value: u32) -> bool {
    return atomicCompareExchangeWeak(&{{ slot }}, 0u, value).exchanged;
}
#else
fn {{ name }}_get({{ place }}) -> {{ type }} {
    return {{ "unpack_" ~ type if type in packed else "" }}({{ slot }});
}
#if operand.writable

fn {{ name }}_set({{ place }}, value: {{ type }}) {
    {{ slot }} = {{ "pack_" ~ type if type in packed else "" }}(value);
}
#endif
#endif
#endfor

#if ROW_PER_GROUP is defined
// With a workgroup to a row, lavapipe can tell that what depends on the row is the same in all lanes.
var<private> own_group: u32;

fn row_of(item: u32) -> u32 {
    return {{ "own_group" if ROW_PER_GROUP else "item / QUADS" }};
}
#endif

#include "common/math"
#include kernel.shader

#if SUBGROUPS
var<private> subgroup: u32;
#endif

@compute @workgroup_size({{ THREADS }})
#if SUBGROUPS
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(subgroup_id) own_subgroup: u32,
    @builtin(num_subgroups) subgroups: u32,
    @builtin(subgroup_invocation_id) place: u32,
) {
    // Nothing promises that local indices fill subgroups in order, so threads are numbered anew.
    subgroup = own_subgroup;
    let thread = own_subgroup * ({{ THREADS }}u / subgroups) + place;
#else
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
#endif
    let group = id.y * {{ GRID_WIDTH }}u + id.x;
#if ROW_PER_GROUP
    own_group = group;
#endif
#if FLAT
    let item = group * {{ THREADS }}u + thread;
    if item < p.items {
        run(item);
    }
#else
    if group < p.groups {
        run(group, thread);
    }
#endif
}
