// A counter-based generator: four random words from four counters. Two rounds of the pcg4d hash
// (Jarzynski and Olano, 2020), so that the low bits are as good as the high ones.
fn hash(counters: vec4u) -> vec4u {
    var v = counters * 1664525u + 1013904223u;
#for round in range(2)
    v.x += v.y * v.w;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    v.w += v.y * v.z;
    v ^= v >> vec4u(16u);
#endfor
    return v;
}
