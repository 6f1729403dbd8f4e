// The painted ground is one texture that covers the whole plane, with its texels crowded towards the origin.

const float PLAN_SCALE = 90.0;  // Metres from the origin to half way out.

vec2 plan_texel(vec2 point) {
    return 0.5 + 0.5 * point / (abs(point) + PLAN_SCALE);
}

// From -1..1.
vec2 plan_point(vec2 at) {
    return PLAN_SCALE * at / (1.0 - abs(at));
}
