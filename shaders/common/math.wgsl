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
