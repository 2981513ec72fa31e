const LOWEST = -3.4028234e38f;

// Drivers differ on large arguments, so these clamp first.

fn safe_exp(x: vec4f) -> vec4f {
    return exp(clamp(x, vec4f(-80.0), vec4f(80.0)));
}

fn safe_tanh(x: vec4f) -> vec4f {
    return tanh(clamp(x, vec4f(-10.0), vec4f(10.0)));
}

fn sigmoid(x: vec4f) -> vec4f {
    return 1.0 / (1.0 + safe_exp(-x));
}

fn total(x: vec4f) -> f32 {
    return (x.x + x.y) + (x.z + x.w);
}

fn largest(x: vec4f) -> f32 {
    return max(max(x.x, x.y), max(x.z, x.w));
}

// Which columns of a quad lie inside a row of `cols` columns, rather than in its padding.
fn inside(quad: u32, cols: u32) -> vec4<bool> {
    return 4u * quad + vec4u(0u, 1u, 2u, 3u) < vec4u(cols);
}

// sums + b * a, one term at a time.
fn add_products(sums: vec4f, a: vec4f, b: mat4x4f) -> vec4f {
    let first_two = fma(vec4f(a.y), b[1], fma(vec4f(a.x), b[0], sums));
    return fma(vec4f(a.w), b[3], fma(vec4f(a.z), b[2], first_two));
}

#if HALF
fn to_half(x: vec4f) -> vec4<f16> {
    return vec4<f16>(clamp(x, vec4f(-65504.0), vec4f(65504.0)));
}
#endif

// Unlike max, this form passes a NaN on, so that divergence shows in the loss.
fn softplus(x: vec4f) -> vec4f {
    return 0.5 * (x + abs(x)) + log(1.0 + safe_exp(-abs(x)));
}
