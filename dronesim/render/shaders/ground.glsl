// The plane z = 0, or the terrain if there is RELIEF.
// Unless shading is FINE, it looks up the inner cascade alone; the other shadows are painted in its alpha.
// What is FAR has neither that cascade nor grain, and what is NEAR needs no mipmaps of the painted ground.
// With TILE its grain is a texture of ground_detail.py, and with TURF that is grass and soil, or concrete if OVERGROWN.
// With PHOTO, the track's own picture takes the place of the painted ground where it lies.
#include "scene.glsl"
#include "sunlight.glsl"
#include "plan.glsl"

#ifdef VERTEX
#define LINK out
#else
#define LINK in
#endif
// Uniforms come through the vertex stage, since a software rasteriser reads those of a block slowly.
flat LINK vec4 air;  // The horizon's colour, and the exposure.
LINK vec3 plan_haze;
#ifdef PHOTO
#include "lamplight.glsl"
LINK vec2 photo_at;
LINK vec3 photo_light, lamp_at;
#endif
#ifdef RELIEF
LINK vec3 shade;
#else
flat LINK vec3 shade;
#endif
#ifndef FAR
flat LINK float redness;
LINK vec3 sun_at;
LINK vec3 grain_at;  // The last is how far towards the end of the grain it is.
#ifdef RELIEF
LINK vec3 rock_at;  // The last is how bare it is.
#endif
#endif

#ifdef VERTEX
#ifdef RELIEF
in vec3 at, normal;
in float hang;
#else
in vec2 offset;
#endif
uniform mat3 to_photo;

void main() {
#ifdef RELIEF
    vec3 point = at, from_eye = at - eye, light = ambient(normal);
    from_eye.z -= hang * length(from_eye);
    gl_ClipDistance[0] = eye.z > water_level ? at.z - water_level + 0.2 + 0.01 * length(from_eye) : 1.0;  // Water hides it.
    gl_ClipDistance[0] = mirroring > 0.0 ? at.z - water_level + 0.05 : gl_ClipDistance[0];
    shade = sqrt(light / (light + sun_light * max(dot(normal, to_sun), 0.0) + 1e-6));
#else
    vec3 point = vec3(eye.xy + offset, 0.0), from_eye = vec3(offset, -max(eye.z, 0.002));
    shade = ground_shade;
#endif
#ifdef PHOTO
#ifndef RELIEF
    const vec3 normal = vec3(0.0, 0.0, 1.0);
#endif
    photo_at = (to_photo * vec3(point.xy, 1.0)).xy;
    photo_light = ambient(normal) + sun_light * max(dot(normal, to_sun), 0.0);
    lamp_at = lamp_space(point);
#endif
    air = vec4(horizon, exposure);
    plan_haze = vec3(plan_offset(point.xy), haze(length(from_eye)));
    gl_Position = to_clip(from_eye);
#ifndef FAR
    redness = red_over_green;
#ifdef TILE
    grain_at.xy = mat2(0.94, 0.34, -0.34, 0.94) * point.xy / TILE;  // Askew, so that no repeat lines up with a mown stripe.
#else
    grain_at.xy = point.xy * ground_repeats;
#endif
    grain_at.z = length(from_eye) / GRAIN_WITHIN;
#ifdef RELIEF
    float bare = max((rock_cosine - normal.z) / 0.08 + 0.7, (at.z - rock_height) / 8.0 + 0.5);
    rock_at = vec3((mat2(0.8, 0.6, -0.6, 0.8) * at.xy + vec2(0.3, 0.8) * at.z) / 17.0, clamp(bare, -1.0, 2.0));
#endif
    sun_at = sun_space(point);
#ifndef FINE
    sun_at = vec3((sun_at.xy - inner_centre) / cascade_reach.x, 0.5 + 0.5 * sun_at.z);
#endif
#endif
}
#else
uniform sampler2DArray materials;
uniform sampler2D ground, sharp_ground, noise, detail, photo;
out vec4 pixel;

#ifndef FAR
// What the ground's colour is multiplied by, from its grain up.
vec3 grain(vec3 painted) {
#ifdef TILE
    vec2 at = grain_at.xy;
#if defined(RELIEF) && !defined(FINE)
    at = rock_at.z > 0.5 ? 0.8 * rock_at.xy : at;  // One look-up, at the price of a hard edge.
#endif
    vec4 found = texture(detail, at, SHARPEN);
    vec3 tint = found.rgb * GAINS;
#ifdef TURF
    // The painted ground fades from grass to soil. That is redrawn as a ragged edge, where the tallest tussocks last longest.
    float grassy = grassiness(painted, redness), covered = clamp(2.6 * (grassy - 0.5) + 7.0 * (tint.g - 1.0) + 0.5, 0.0, 1.0);
#ifdef OVERGROWN
    covered *= clamp(5.0 * grassy - 1.2, 0.0, 1.0);  // No daisy comes up through bare concrete.
    tint = mix(tint, vec3(tint.g), 0.35);
#endif
    vec3 soil = found.a * vec3(2.3, 2.0, 1.5) + vec3(-0.15, 0.0, 0.25);
#ifdef OVERGROWN
    soil = vec3(2.0 * found.a);
#endif
    tint = mix(soil, tint, covered) * (1.0 + (covered - clamp(grassy, 0.0, 1.0)) * vec3(-0.17, 0.07, -0.17));
#endif
#if defined(RELIEF) && !defined(FINE)
    tint = rock_at.z > 0.5 ? vec3(0.8 * min(GAINS.g * found.g, 1.2) + 0.22) : tint;  // Enlarged and grey, it passes for rock.
#endif
    return tint;
#else
    vec3 at = vec3(grain_at.xy, ground_material);
#if defined(RELIEF) && !defined(FINE)
    at = rock_at.z > 0.5 ? vec3(rock_at.xy, ROCK) : at;
#endif
    return vec3(2.0 * texture(materials, at, SHARPEN).r);
#endif
}
#endif

void main() {
#ifdef NEAR
    vec4 painted = texture(sharp_ground, offset_texel(plan_haze.xy));
#else
    vec4 painted = texture(ground, offset_texel(plan_haze.xy), SHARPEN);
#endif
#ifdef FAR
    vec3 tint = vec3(1.0);
    float sun = painted.a;
#else
    vec3 tint = grain(painted.rgb);
#ifdef FINE
    vec2 point = plan_centre + plan_scale * plan_haze.xy;
    vec4 mottle = texture(noise, mat2(0.6, -0.8, 0.8, 0.6) * point / 7.7, SHARPEN) - 0.5;
#ifdef TURF
    tint *= 0.3 + 1.4 * texture(materials, vec3(point * ground_repeats, ground_material), SHARPEN).r;
#endif
#ifdef RELIEF
    tint = mix(tint, vec3(2.0 * texture(materials, vec3(rock_at.xy, ROCK), SHARPEN).r), clamp(rock_at.z, 0.0, 1.0));
#endif
    tint *= 1.0 + 0.2 * ground_wear * mottle.r;
    float sun = sunlight(sun_at);
#else
    float sun = texture(shadows, vec3(sun_at.xy * vec2(0.5 / 3.0, 0.5) + vec2(0.5 / 3.0, 0.5), sun_at.z));
    float fade = 0.0;
#if defined(RELIEF) || !defined(NEAR)
    fade = clamp(3.0 * grain_at.z - 2.0, 0.0, 1.0);
    tint = mix(tint, vec3(1.0), fade);
#endif
    sun = mix(sun, painted.a, clamp(8.0 * max(abs(sun_at.x), abs(sun_at.y)) - 6.9, fade, 1.0));
#endif
#endif
#ifdef PHOTO
    vec2 within = (0.5 - abs(photo_at - 0.5)) / (fwidth(photo_at) + 1e-9);
    vec4 print = texture(photo, photo_at, SHARPEN) * clamp(min(within.x, within.y) + 0.5, 0.0, 1.0);
    painted.rgb = painted.rgb * (1.0 - print.a) + lit(print.rgb, photo_light + lamplight(lamp_at));
    // A photo is a blur from a drone's height. Some of the ground's grain, in grey, shows how fast it goes by.
    tint = mix(tint, vec3(0.4 + 0.6 * min(tint.g, 1.3)), print.a);
#endif
    pixel = vec4(air.a * mix(painted.rgb * tint * mix(shade, vec3(1.0), sun), air.rgb, plan_haze.z), 1.0);
}
#endif
