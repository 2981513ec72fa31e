// One Adam step with PyTorch's defaults. `step` counts the steps already taken.

const FIRST_DECAY = 0.9f;
const SECOND_DECAY = 0.999f;
const EPSILON = 1e-8f;

// 1 - decay^steps. A series serves where the subtraction would cancel.
fn correction(log_decay: f32, steps: f32) -> f32 {
    let x = max(log_decay * steps, -80.0);
    return select(1.0 - exp(x), -x * (1.0 + x / 2.0 * (1.0 + x / 3.0)), x > -0.03);
}

fn run(item: u32) {
    let row = item / p.quads;
    let quad = item % p.quads;
    let steps = f32(step_get(0u) + 1u);
    let slope = gradient_get(row, quad);
    let first = FIRST_DECAY * first_get(row, quad) + 0.1 * slope;
    let second = SECOND_DECAY * second_get(row, quad) + 0.001 * slope * slope;
    first_set(row, quad, first);
    second_set(row, quad, second);
    let spread = sqrt(second / correction(-0.0010005003, steps)) + EPSILON;
    let rate = p.rate / correction(-0.105360516, steps);
    value_set(row, quad, value_get(row, quad) - rate * first / spread);
}
