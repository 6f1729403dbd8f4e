// The plane z = 0. Unless shading is FINE, it looks up the inner cascade alone; the other shadows are painted on.
#include "scene.glsl"
#include "sunlight.glsl"

#ifdef VERTEX
in vec2 offset;
out vec3 point_haze, sun_at;
out vec2 grain_at;

void main() {
    vec3 from_eye = vec3(offset, -max(eye.z, 0.002));
    point_haze = vec3(eye.xy + offset, haze(length(from_eye)));
    sun_at = sun_space(vec3(point_haze.xy, 0.0));
#ifndef FINE
    sun_at = vec3(sun_at.xy / cascade_reach.x, 0.5 + 0.5 * sun_at.z);
#endif
    grain_at = point_haze.xy * ground_repeats;
    gl_Position = to_clip(from_eye);
}
#else
#include "plan.glsl"
uniform sampler2DArray materials;
uniform sampler2D ground, noise;
in vec3 point_haze, sun_at;
in vec2 grain_at;
out vec4 pixel;

void main() {
    vec2 point = point_haze.xy;
    float grain = 2.0 * texture(materials, vec3(grain_at, ground_material), SHARPEN).r;
#ifdef FINE
    grain *= 0.87 + 0.26 * texture(noise, mat2(0.6, -0.8, 0.8, 0.6) * point / 7.7, SHARPEN).r;
    float sun = sunlight(sun_at);
#else
    float sun = texture(shadows, vec3(sun_at.xy * vec2(0.5 / 3.0, 0.5) + vec2(0.5 / 3.0, 0.5), sun_at.z));
    sun = max(sun, step(0.99, max(abs(sun_at.x), abs(sun_at.y))));
#endif
    vec3 color = texture(ground, plan_texel(point), SHARPEN).rgb * grain * mix(ground_shade, vec3(1.0), sun);
    pixel = vec4(mix(color, horizon, point_haze.z), 1.0);
}
#endif
