// The ground's colour at every scale above that of its grain. Blades of grass share it.

uniform sampler2D noise;
const float STRIPE = 3.0;  // Metres: a known width to judge height and speed by.

// Turned against each other and against the grain, at sizes with no common multiple, so that no repeat shows.
vec2 mottle_at(vec2 point) { return mat2(0.8, 0.6, -0.6, 0.8) * point / 17.3; }
vec2 patches_at(vec2 point) { return mat2(0.39, -0.92, 0.92, 0.39) * point / 211.0; }

// -1 or 1 by stripe, averaged over a pixel's footprint.
vec2 stripes(vec2 point, vec2 footprint) {
    vec2 wave = (abs(fract(point / (2.0 * STRIPE)) - 0.5) - 0.25) * 2.0 * STRIPE;
    return clamp(wave / (footprint + 0.08), -1.0, 1.0) * clamp(1.5 - footprint / STRIPE, 0.0, 1.0);
}

// How far a point is outside the mown part.
float unmown(vec2 point) {
    vec2 beyond = abs(point) - mown_half;
    return max(beyond.x, beyond.y);
}

vec3 turf(vec2 point, vec2 footprint, vec4 mottle, vec4 patches) {
    mottle -= 0.5;
    patches -= 0.5;
    float rough = clamp(0.8 * unmown(point) + 2.0 * mottle.g, 0.0, 1.0);
    vec3 color = mix(ground_color * (1.0 + dot(stripes(point, footprint), vec2(0.016, 0.05))), rough_color, rough);
    float dry = patches.g + 0.55 * mottle.g + 0.5 * patches.r;
    color *= 1.0 + dry * vec3(0.36, 0.12, 0.04) * (1.0 + 0.6 * rough);
    return color * (1.0 + (0.26 * mottle.r + 0.1 * mottle.a) * (1.0 + 0.7 * rough));
}
