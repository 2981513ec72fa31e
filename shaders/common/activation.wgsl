// Each activation, and a gradient times its slope at the point where it gave `output`.

fn apply_identity(x: vec4f) -> vec4f {
    return x;
}

fn slope_identity(gradient: vec4f, output: vec4f) -> vec4f {
    return gradient;
}

fn apply_tanh(x: vec4f) -> vec4f {
    return safe_tanh(x);
}

fn slope_tanh(gradient: vec4f, output: vec4f) -> vec4f {
    return gradient * (1.0 - output * output);
}

fn apply_relu(x: vec4f) -> vec4f {
    return max(x, vec4f());
}

fn slope_relu(gradient: vec4f, output: vec4f) -> vec4f {
    return select(vec4f(), gradient, output > vec4f());
}
