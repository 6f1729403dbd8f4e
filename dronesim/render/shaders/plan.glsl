// The painted ground is one texture that covers the whole plane, with its texels crowded towards the track.

// From `plan_centre`, in units of `plan_scale`.
vec2 plan_offset(vec2 point) {
    return (point - plan_centre) / plan_scale;
}

vec2 offset_texel(vec2 offset) {
    return 0.5 + offset / (2.0 * abs(offset) + 2.0);
}

vec2 plan_texel(vec2 point) {
    return offset_texel(plan_offset(point));
}

// From -1..1.
vec2 plan_point(vec2 at) {
    return plan_centre + plan_scale * at / (1.0 - abs(at));
}

// How much of the painted ground is grass: it is greener than soil, leaves or rock, in any light. Beyond 0..1 if clearly so.
float grassiness(vec3 painted, float light_red_over_green) {
    return 3.3 * (light_red_over_green * painted.g / (painted.r + 0.004) - 0.93);
}
