// The ground's colour at every scale above that of its grain, painted once for a map.
// Where shading is FINE, alpha is how tall grass grows; elsewhere it is the sunlight of the outer cascades.
#ifdef VERTEX
#include "screen.glsl"
#else
#include "scene.glsl"
#include "plan.glsl"
#include "sunlight.glsl"
#include "heights.glsl"
#include "lamplight.glsl"
#include "skylight.glsl"

uniform sampler2D noise, marks;
uniform mat3 to_photo;
in vec2 screen;
out vec4 pixel;

const float STRIPE = 3.0;  // Metres: a known width to judge height and speed by.
const vec3 LITTER = vec3(0.56, 0.43, 0.23);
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

// The joints between slabs, and a tone for each slab, as a tint.
float slabs(vec2 point, vec2 texel) {
    vec2 plan = point / slab, joints = clamp(1.0 - (0.5 - abs(fract(plan) - 0.5)) * slab / texel, 0.0, 1.0);
    float tone = fract(43.7 * sin(dot(floor(plan), vec2(1.3, 2.9)))) - 0.5, size = max(texel.x, texel.y);
    return 1.0 + (0.07 * tone - min(0.05 / size, 0.25) * max(joints.x, joints.y)) * clamp(2.0 - size, 0.0, 1.0);
}

// How far grass has taken over a derelict yard: along the joints, at the foot of walls, in drifts, and all round it.
float overgrowth(vec2 point, float outside, float uncut, vec4 mottle, vec4 patches) {
    vec2 joints = (0.5 - abs(fract(point / slab) - 0.5)) * slab;
    float seeded = 2.4 * patches.r + 1.5 * mottle.g + 0.9 * mottle.r + 0.42 * uncut + 0.3 * max(1.0 - 2.5 * min(joints.x, joints.y), 0.0);
    seeded += clamp(0.1 * outside + 0.8, 0.0, 2.0) - 1.6 * (1.0 - smoothstep(0.15, 0.55, sky_from(vec3(point, 1.5)).r));
    return smoothstep(0.15, 0.6, seeded);
}

vec3 ground_normal(vec2 point, float span) {
    vec2 x = vec2(span, 0.0), y = x.yx;
    vec2 rise = vec2(ground_height(point + x) - ground_height(point - x), ground_height(point + y) - ground_height(point - y));
    return normalize(vec3(-rise, 2.0 * span));
}

void main() {
    vec2 point = plan_point(screen), texel = fwidth(point), beyond = abs(point) - mown_half;
    // Turned against each other, at sizes with no common multiple, so that no repeat shows.
    vec4 mottle = texture(noise, mat2(0.8, 0.6, -0.6, 0.8) * point / 23.3) - 0.5;
    vec4 patches = texture(noise, mat2(0.39, -0.92, 0.92, 0.39) * point / 211.0) - 0.5;
    float grassy = float(int(ground_material) == GRASS), unmown = max(beyond.x, beyond.y);
    float rough = clamp(mix(unmown / max(texel.x, texel.y), 0.8 * unmown + 2.0 * mottle.g, grassy), 0.0, 1.0);
    vec3 at = vec3(point, ground_height(point)), normal = ground_normal(point, 0.5 * terrain_cell);

    vec3 color = mix(ground_color * (1.0 + grassy * dot(stripes(point, texel), vec2(0.025, 0.075))), rough_color, rough);
    color = derelict > 0.0 ? ground_color : color;
    vec4 marked = texture(marks, 0.5 + 0.5 * screen);
    color *= 1.0 + grassy * marked.a * (1.0 - rough) * vec3(-0.08, -0.12, -0.05);
    float dry = patches.g + 0.55 * mottle.g + 0.5 * patches.r;
    color *= 1.0 + ground_wear * dry * mix(vec3(0.3, 0.28, 0.25), vec3(0.5, 0.14, 0.16), grassy) * (1.0 + 0.15 * rough);
    color *= slab > 0.0 ? slabs(point, texel) : 1.0;
    float grown = derelict > 0.0 ? overgrowth(point, unmown, marked.a + marked.b, mottle, patches) : 0.0;
    color = mix(color, rough_color * (1.0 + dry * vec3(0.55, 0.2, 0.2)), grown);
    float level = smoothstep(0.98, 0.995, normal.z);
    color *= mix(vec3(1.0), farmland(point, texel), farmed * level * clamp(unmown / 30.0 - 2.0, 0.0, 1.0));

    float ragged = mottle.g + 0.6 * mottle.r + patches.r, steep = (rock_cosine - normal.z) / 0.08 + 1.4 * ragged;
    steep -= 9.0 * step(0.9999, normal.z);
    float shore = at.z - water_level + 0.7 * ragged;
    float dirt = max(0.75 * smoothstep(-0.75, -0.25, steep), 1.0 - smoothstep(0.25, 0.6, shore));
    float rock = smoothstep(-0.3, 0.0, max(steep, (at.z - rock_height) / 8.0 + 2.0 * ragged));
    float snow = smoothstep(0.0, 2.0, at.z - snow_height + 22.0 * ragged + 40.0 * (normal.z - 0.8));
    vec4 strata = texture(noise, vec2(0.0013 * (point.x + point.y), at.z / 60.0 + 0.02 * patches.g)) - 0.5;

    // Grass dries before it wears through. On paving, the same traffic leaves stains.
    float speckle = mottle.r + 0.5 * mottle.a, worn = marked.g * (1.0 + 1.6 * mottle.g) + 0.5 * speckle + max(1.1 * dry - 0.12, 0.0);
    color *= 1.0 + smoothstep(0.1, 0.45, worn) * mix(vec3(-0.14 * ground_wear * marked.g), vec3(0.2, 0.03, 0.14), grassy);
    float bare = grassy * smoothstep(0.3, 0.75, worn), litter = grassy * smoothstep(0.2, 0.85, marked.b + 0.9 * speckle * min(8.0 * marked.b, 1.0));
    color = mix(color, 1.12 * dirt_color, bare);
    color = mix(color, LITTER * (1.0 + mottle.g * vec3(0.9, 0.6, 0.0)), 0.9 * litter);
    color = mix(color, dirt_color * mix(0.7, 1.0, smoothstep(-0.1, 0.25, shore)), dirt);
    color = mix(color, rock_color * (1.0 + 0.5 * strata.r + patches.g * vec3(0.3, 0.2, 0.05)), rock);
    color *= 1.0 + ground_wear * (0.3 * mottle.r + 0.12 * mottle.a) * (1.0 + 0.7 * rough);
    color = mix(color, vec3(0.9, 0.93, 0.97), snow);
    float depth = water_level - at.z;  // The water shows its bed from here, clear at the edge and then its own colour.
    color = mix(color, 0.95 * water_color, smoothstep(-0.05, 0.55, depth + 0.4 * speckle * step(0.0, depth)));
    color *= 1.0 - (0.45 - 0.25 * derelict) * marked.r * step(depth, 0.0);
    normal = depth > 0.0 ? vec3(0.0, 0.0, 1.0) : normal;
    at.z = max(at.z, water_level);

    vec3 light = ambient(normal) + sun_light * max(dot(normal, to_sun), 0.0);
    light *= derelict > 0.0 ? mix(min(sky_share(sky_from(at + vec3(0.0, 0.0, 0.9)).r), 1.0), vec3(1.0), sunlight(sun_space(at), false)) : vec3(1.0);
    light += lamplight(lamp_space(at));
#ifdef FINE
    float alpha = (0.4 + 0.6 * max(rough, marked.a)) * (1.0 - max(max(dirt, rock), snow)) * (1.0 - max(bare, 0.85 * litter));
    alpha *= derelict > 0.0 ? smoothstep(0.5, 0.9, grown) : 1.0;
    vec2 on_photo = abs((to_photo * vec3(point, 1.0)).xy - 0.5);
    alpha *= step(0.5, max(on_photo.x, on_photo.y));  // No blade comes up through the track's photo.
#else
    float alpha = sunlight(sun_space(at), false);
#endif
    pixel = vec4(lit(color, light), alpha);
}
#endif
