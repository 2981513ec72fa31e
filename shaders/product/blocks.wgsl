// The operands of an m x k by k x n product, as 4 x 4 blocks, whichever way they are stored.
// Indices past an edge are clamped; the steps past k then meet a zero in one operand. Only the last
// quad of steps can pass k, so callers that know of another skip the clamp with `may_end`.

fn steps_of(step_quad: u32, may_end: bool) -> vec4u {
    let steps = 4u * step_quad + vec4u(0u, 1u, 2u, 3u);
    return select(steps, min(steps, vec4u(p.k - 1u)), may_end);
}

// Column i holds row 4 * row_quad + i, at steps 4 * step_quad and the three after.
fn a_block(row_quad: u32, step_quad: u32, may_end: bool) -> mat4x4f {
#if fixed.A_TRANSPOSED
    let quad = min(row_quad, (p.m - 1u) / 4u);
    let steps = steps_of(step_quad, may_end);
    return transpose(mat4x4f(
        a_get(steps.x, quad), a_get(steps.y, quad), a_get(steps.z, quad), a_get(steps.w, quad)));
#else
    let rows = min(4u * row_quad + vec4u(0u, 1u, 2u, 3u), vec4u(p.m - 1u));
    return mat4x4f(
        a_get(rows.x, step_quad), a_get(rows.y, step_quad),
        a_get(rows.z, step_quad), a_get(rows.w, step_quad));
#endif
}

// Column j holds step 4 * step_quad + j, at columns 4 * col_quad and the three after.
fn b_block(step_quad: u32, col_quad: u32, may_end: bool) -> mat4x4f {
#if fixed.B_TRANSPOSED
    let cols = min(4u * col_quad + vec4u(0u, 1u, 2u, 3u), vec4u(p.n - 1u));
    return transpose(mat4x4f(
        b_get(cols.x, step_quad), b_get(cols.y, step_quad),
        b_get(cols.z, step_quad), b_get(cols.w, step_quad)));
#else
    let quad = min(col_quad, (p.n - 1u) / 4u);
    let steps = steps_of(step_quad, may_end);
#if fixed.A_TRANSPOSED
    // Neither operand has padding along k.
    let live = select(vec4f(1.0), vec4f(inside(step_quad, p.k)), may_end);
    return mat4x4f(
        b_get(steps.x, quad) * live.x, b_get(steps.y, quad) * live.y,
        b_get(steps.z, quad) * live.z, b_get(steps.w, quad) * live.w);
#else
    return mat4x4f(
        b_get(steps.x, quad), b_get(steps.y, quad), b_get(steps.z, quad), b_get(steps.w, quad));
#endif
#endif
}
