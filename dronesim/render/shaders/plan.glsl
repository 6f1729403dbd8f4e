// The painted ground is one texture that covers the whole plane, with its texels crowded towards the origin.

vec2 plan_texel(vec2 point) {
    return 0.5 + 0.5 * point / (abs(point) + plan_scale);
}

// From -1..1.
vec2 plan_point(vec2 at) {
    return plan_scale * at / (1.0 - abs(at));
}
