// The plane z = 0.
#include "scene.glsl"
#include "sunlight.glsl"
#include "turf.glsl"

#ifdef VERTEX
in vec2 offset;
out vec2 from_eye;
out vec3 sun_at;

void main() {
    from_eye = offset;
    sun_at = sun_space(vec3(eye.xy + offset, 0.0));
    gl_Position = to_clip(vec3(offset, -max(eye.z, 0.002)));
}
#else
uniform sampler2DArray materials;
in vec2 from_eye;
in vec3 sun_at;
out vec4 pixel;

// Far from the mown part, a patchwork of crops.
vec3 farmed(vec3 color, vec2 point, float footprint) {
    vec2 plan = mat2(0.96, 0.28, -0.28, 0.96) * point / vec2(170.0, 110.0);
    plan.x += 0.37 * floor(plan.y);
    vec2 plot = floor(plan), inside = (0.5 - abs(plan - plot - 0.5)) * vec2(170.0, 110.0);
    float crop = fract(dot(plot, vec2(0.618, 0.377)) + 0.211 * plot.x * plot.y);
    vec3 tint = crop < 0.25 ? vec3(1.42, 1.12, 1.15) : mix(vec3(0.55, 0.76, 0.75), vec3(1.1, 1.06, 1.0), crop);
    float hedge = clamp((2.5 - min(inside.x, inside.y)) / footprint + 0.5, 0.0, 1.0) * min(5.0 / footprint, 1.0);
    return color * mix(vec3(1.0), mix(tint, vec3(0.5, 0.64, 0.65), hedge), clamp(unmown(point) / 30.0 - 2.0, 0.0, 1.0));
}

void main() {
    vec2 point = eye.xy + from_eye, footprint = fwidth(from_eye) + 1e-5;
    vec4 mottle = texture(noise, mottle_at(point), SHARPEN), patches = texture(noise, patches_at(point), SHARPEN);
    vec3 color = farmed(turf(point, footprint, mottle, patches), point, footprint.x + footprint.y);
    color *= 2.0 * texture(materials, vec3(point * ground_repeats, ground_material), SHARPEN).r;
    color = lit(color, sky_light + sun_light * (to_sun.z * sunlight(sun_at)));
    pixel = vec4(hazed(color, length(vec3(from_eye, eye.z))), 1.0);
}
#endif
