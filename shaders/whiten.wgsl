// The two ends of the Newton-Schulz iteration for the inverse square root of a covariance.
// Dividing by the trace brings every eigenvalue below one, where the iteration converges.

// Keeps directions with no variance from being blown up, as a share of the mean eigenvalue.
const RIDGE = 1e-4f;

fn run(item: u32) {
    let row = item / QUADS;
    let quad = item % QUADS;
    var trace = 1e-30;
    for (var i = 0u; i < p.dim; i++) {
        trace += covariance_get(i, i / 4u)[i % 4u];
    }
#if FINISH
    inverse_root_set(row, quad, inverse_root_get(row, quad) * inverseSqrt(trace));
#else
    let unit = vec4f(4u * quad + vec4u(0u, 1u, 2u, 3u) == vec4u(row));
    root_set(row, quad, covariance_get(row, quad) / trace + RIDGE / f32(p.dim) * unit);
    inverse_root_set(row, quad, unit);
    identity_set(row, quad, unit);
#endif
}
