// The plane z = 0, or the terrain if there is RELIEF.
// Unless shading is FINE, it looks up the inner cascade alone; the other shadows are painted in its alpha.
// What is FAR has neither that cascade nor grain.
#include "scene.glsl"
#include "sunlight.glsl"

#ifdef VERTEX
#define LINK out
#else
#define LINK in
#endif
LINK vec3 point_haze, sun_at;
#ifdef RELIEF
LINK vec3 shade, rock_at;  // The last is how bare it is.
#else
#define shade ground_shade
#endif

#ifdef VERTEX
#ifdef RELIEF
in vec3 at, normal;
in float hang;
#else
in vec2 offset;
#endif

void main() {
#ifdef RELIEF
    vec3 point = at, from_eye = at - eye, light = ambient(normal);
    from_eye.z -= hang * length(from_eye);
    gl_ClipDistance[0] = eye.z > water_level ? at.z - water_level + 0.2 + 0.01 * length(from_eye) : 1.0;  // Water hides it.
    shade = sqrt(light / (light + sun_light * max(dot(normal, to_sun), 0.0) + 1e-6));
    float bare = max((rock_cosine - normal.z) / 0.08 + 0.7, (at.z - rock_height) / 8.0 + 0.5);
    rock_at = vec3((mat2(0.8, 0.6, -0.6, 0.8) * at.xy + vec2(0.3, 0.8) * at.z) / 17.0, clamp(bare, -1.0, 2.0));
#else
    vec3 point = vec3(eye.xy + offset, 0.0), from_eye = vec3(offset, -max(eye.z, 0.002));
#endif
    point_haze = vec3(point.xy, haze(length(from_eye)));
    sun_at = sun_space(point);
#ifndef FINE
    sun_at = vec3((sun_at.xy - inner_centre) / cascade_reach.x, 0.5 + 0.5 * sun_at.z);
#endif
    gl_Position = to_clip(from_eye);
}
#else
#include "plan.glsl"
uniform sampler2DArray materials;
uniform sampler2D ground, noise;
out vec4 pixel;

void main() {
    vec2 point = point_haze.xy;
    vec3 grain_at = vec3(point * ground_repeats, ground_material);
#if defined(RELIEF) && !defined(FINE) && !defined(FAR)
    vec4 painted = textureLod(ground, plan_texel(point), 0.0);
#else
    vec4 painted = texture(ground, plan_texel(point), SHARPEN);
#endif
#ifdef FAR
    float grain = 1.0, sun = painted.a;
#else
#if defined(RELIEF) && !defined(FINE)
    grain_at = rock_at.z > 0.5 ? vec3(rock_at.xy, ROCK) : grain_at;  // One look-up, at the price of a hard edge.
#endif
    float grain = 2.0 * texture(materials, grain_at, SHARPEN).r;
#ifdef FINE
    float mottle = texture(noise, mat2(0.6, -0.8, 0.8, 0.6) * point / 7.7, SHARPEN).r - 0.5;
#ifdef RELIEF
    grain = mix(grain, 2.0 * texture(materials, vec3(rock_at.xy, ROCK), SHARPEN).r, clamp(rock_at.z, 0.0, 1.0));
#endif
    grain *= 1.0 + 0.26 * ground_wear * mottle;
    float sun = sunlight(sun_at);
#else
    float sun = texture(shadows, vec3(sun_at.xy * vec2(0.5 / 3.0, 0.5) + vec2(0.5 / 3.0, 0.5), sun_at.z));
    sun = mix(sun, painted.a, clamp(8.0 * max(abs(sun_at.x), abs(sun_at.y)) - 6.9, 0.0, 1.0));
#endif
#endif
    pixel = vec4(mix(painted.rgb * grain * mix(shade, vec3(1.0), sun), horizon, point_haze.z), 1.0);
}
#endif
