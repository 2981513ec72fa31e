// The BPR loss softplus(source . negative - source . positive) and its gradients, times p.weight.
#include "common/rows"

fn run_row(row: u32, lane: u32, live: bool) {
    var products = vec4f();
    for (var quad = lane; quad < QUADS; quad += LANES) {
        products += source_get(row, quad) * (negative_get(row, quad) - positive_get(row, quad));
    }
    let margin = row_sum(total(products));
    if !live {
        return;
    }
    if lane == 0u {
        losses_set(row, p.weight * softplus(vec4f(margin)).x);
    }
    let slope = p.weight * sigmoid(vec4f(margin)).x;
    for (var quad = lane; quad < QUADS; quad += LANES) {
        let pull = slope * source_get(row, quad);
        d_source_set(row, quad, slope * (negative_get(row, quad) - positive_get(row, quad)));
        d_positive_set(row, quad, -pull);
        d_negative_set(row, quad, pull);
    }
}
