// The ground's colour at every scale above that of its grain, painted once for a map.
#ifdef VERTEX
#include "screen.glsl"
#else
#include "scene.glsl"
#include "plan.glsl"
#include "sunlight.glsl"

uniform sampler2D noise;
in vec2 screen;
out vec4 pixel;

const float STRIPE = 3.0;  // Metres: a known width to judge height and speed by.
const vec2 PLOT = vec2(170.0, 110.0);

// -1 or 1 by stripe, averaged over a texel.
vec2 stripes(vec2 point, vec2 texel) {
    vec2 wave = (abs(fract(point / (2.0 * STRIPE)) - 0.5) - 0.25) * 2.0 * STRIPE;
    return clamp(2.0 * wave / texel, -1.0, 1.0) * clamp(2.0 - 2.0 * texel / STRIPE, 0.0, 1.0);
}

// A patchwork of crops and hedges, as a tint.
vec3 farmland(vec2 point, vec2 texel) {
    vec2 plan = point / PLOT + 0.31;
    plan.x += 0.37 * floor(plan.y);
    vec2 plot = floor(plan), inside = (0.5 - abs(plan - plot - 0.5)) * PLOT;
    float crop = fract(dot(plot, vec2(0.618, 0.377)) + 0.211 * plot.x * plot.y);
    vec3 tint = crop < 0.25 ? vec3(1.42, 1.12, 1.15) : mix(vec3(0.55, 0.76, 0.75), vec3(1.1, 1.06, 1.0), crop);
    vec2 hedges = clamp((2.5 - inside) / texel + 0.5, 0.0, 1.0) * min(5.0 / texel, 1.0);
    tint = mix(tint, vec3(0.5, 0.64, 0.65), max(hedges.x, hedges.y));
    return mix(tint, vec3(0.95), clamp(max(texel.x, texel.y) / 60.0 - 0.5, 0.0, 1.0));
}

void main() {
    vec2 point = plan_point(screen), texel = fwidth(point), beyond = abs(point) - mown_half;
    // Turned against each other, at sizes with no common multiple, so that no repeat shows.
    vec4 mottle = texture(noise, mat2(0.8, 0.6, -0.6, 0.8) * point / 23.3) - 0.5;
    vec4 patches = texture(noise, mat2(0.39, -0.92, 0.92, 0.39) * point / 211.0) - 0.5;
    float unmown = max(beyond.x, beyond.y), rough = clamp(0.8 * unmown + 2.0 * mottle.g, 0.0, 1.0);

    vec3 color = mix(ground_color * (1.0 + dot(stripes(point, texel), vec2(0.022, 0.06))), rough_color, rough);
    float dry = patches.g + 0.55 * mottle.g + 0.5 * patches.r;
    color *= 1.0 + dry * vec3(0.36, 0.12, 0.04) * (1.0 + 0.6 * rough);
    color *= 1.0 + (0.3 * mottle.r + 0.12 * mottle.a) * (1.0 + 0.7 * rough);
    color *= mix(vec3(1.0), farmland(point, texel), clamp(unmown / 30.0 - 2.0, 0.0, 1.0));
#ifndef FINE
    vec3 at = sun_space(vec3(point, 0.0));
    color *= max(abs(at.x), abs(at.y)) < 0.99 * cascade_reach.x ? vec3(1.0) : mix(ground_shade, vec3(1.0), sunlight(at));
#endif
    pixel = vec4(lit(color, sky_light + sun_light * to_sun.z), rough);
}
#endif
