// A patch of tufts, flowers and ferns that repeats across the ground, as the blades of grass.glsl do.
#include "scene.glsl"

#ifdef VERTEX
#include "sunlight.glsl"
#include "plan.glsl"
#include "heights.glsl"
uniform sampler2D ground, marks;
uniform sampler2DShadow paving;
in vec2 root, corner, lot;
out vec2 leaf_at;
centroid out vec3 leaf_color;
flat out vec3 ink_color, air;

void main() {
    vec2 offset = (fract(root - eye.xy / (2.0 * REACH)) - 0.5) * 2.0 * REACH, point = eye.xy + offset;
    float height = ground_height(point), range = length(vec3(offset, eye.z - height));
    vec2 plan = plan_texel(point), beyond = abs(point) - mown_half;
    vec4 painted = textureLod(ground, plan, 0.0);  // Nothing grows where its alpha is 0.
    vec3 turf = painted.rgb;
    vec4 marked = textureLod(marks, plan, 0.0);
    float unpaved = texture(paving, vec3(0.5 + 0.5 * (point - paving_area.xy) * paving_area.z, 0.99));

    // Each kind keeps to drifts. Where it is mown, few are left and they are short.
    float drift = sin(0.61 * point.x + 2.0 * sin(0.37 * point.y)) * sin(0.53 * point.y + 2.0 * sin(0.29 * point.x));
    float wild = min(max(max(beyond.x, beyond.y), 1.5 * marked.a), 1.0);
    bool fern = marked.b > 0.2 + lot.x, flowers = !fern && lot.x < 0.1 + 0.5 * drift, seeds = !flowers && lot.x > 1.0 - 0.3 * wild;
    float cell = fern ? FERN : flowers ? FLOWERS : seeds ? SEED_HEADS : TUFT;
    float tall = TALLEST * (fern ? 1.0 : mix(0.45, 0.85, wild)) * (0.55 + 0.45 * lot.y);
    float rooted = step(0.99, unpaved) * step(water_level + 0.1, height) * (fern ? step(0.08, painted.a) : step(0.6, grassiness(turf, red_over_green)));
    rooted *= step(0.002, painted.a);
    rooted *= step(fract(7.0 * lot.y), 0.6 + wild + 0.4 * abs(drift));
    // They shrink away at the rim of the patch, and around a lens that lies among them.
    tall *= rooted * (1.0 - smoothstep(0.55 * REACH, REACH, range)) * smoothstep(0.3, 1.2, range);

    // A card leans back from an eye above it, so as not to be seen from its edge.
    vec2 away = normalize(offset + 1e-5);
    float steep = 0.7 * clamp((eye.z - height) / range, 0.0, 1.0);
    vec3 up = normalize(vec3(steep * away + 0.08 * sin(2.1 * time + point.yx), 1.0 - 0.5 * steep));
    vec3 right = vec3(away.y, -away.x, 0.0) * (flowers ? 0.6 : 0.85);
    gl_Position = to_clip(vec3(offset, height - eye.z) + tall * (corner.x * right + (0.5 * corner.y + 0.46) * up));
    leaf_at = (vec2(mod(cell, COLUMNS), floor(cell / COLUMNS)) + 0.5 + 0.49 * corner) / vec2(COLUMNS, ROWS);

    float hazy = haze(range);
    vec3 shown = exposure * (1.0 - hazy) * mix(ground_shade, vec3(1.0), sunlight(sun_space(vec3(point, height))));
    vec3 light = vec3(turf.g / ground_color.g) * sqrt(sky_light + sun_light * to_sun.z) / sqrt(sky_light.g + sun_light.g * to_sun.z + 1e-6);
    vec3 green = fern ? light * vec3(0.4, 0.62, 0.24) : turf * mix(vec3(0.8, 0.9, 0.85), vec3(1.22, 1.08, 0.95), fract(13.0 * lot.x));
    leaf_color = shown * green * (0.94 + 0.24 * corner.y);
    vec3 petal = fract(0.07 * point.x + 0.3 * lot.y) < 0.55 ? vec3(0.97, 0.96, 0.9) : vec3(1.0, 0.82, 0.14);
    ink_color = shown * light * (flowers ? petal : vec3(0.72, 0.67, 0.42));
    air = exposure * hazy * horizon;
}
#else
#include "cutout.glsl"
#endif
