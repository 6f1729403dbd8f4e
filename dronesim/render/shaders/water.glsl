// Level sheets of water. Each is the ground's disc, squeezed into a rectangle.
// A map's open water shows its painted bed, and mirrors its banks: truly where shading is FINE, else as a dark band.
#include "scene.glsl"
#include "plan.glsl"

#ifdef VERTEX
#define LINK out
#else
#define LINK in
#endif
// Uniforms come through the vertex stage, since a software rasteriser reads those of a block slowly.
LINK vec3 from_eye;
LINK vec4 ripple_plan;  // Where it is in the noise, and from the middle of the painted ground.
flat LINK vec4 deep;  // The last is 1 for the map's open water.
flat LINK vec4 air, overhead, banks, sunward;  // The last of each: exposure, visibility, skyline, what a shadow leaves.
flat LINK vec3 glint;

#ifdef VERTEX
in vec2 offset, heading, extent;
in vec3 centre, paint;

void main() {
    mat2 axes = mat2(heading, -heading.y, heading.x);
    vec2 point = centre.xy + axes * clamp((eye.xy + offset - centre.xy) * axes, -extent, extent);
    from_eye = vec3(point, centre.z) - eye;
    ripple_plan = vec4((point * vec2(1.0, 1.7) + 0.35 * time) / 37.0, plan_offset(point));
    deep = vec4(lit(paint, sky_light + 0.6 * sun_light * to_sun.z), centre.z == water_level);
    air = vec4(horizon, exposure);
    overhead = vec4(zenith, visibility);
    vec3 wooded = lit(0.3 * rough_color + 0.55 * paint, sky_light + 0.3 * sun_light);
    banks = vec4(mix(wooded, horizon, 0.1), deep.a > 0.0 ? 0.7 * skyline : -1.0);
    sunward = vec4(to_sun, 0.4 + 0.6 * ground_shade.g);
    glint = 0.8 * sun_light;
    gl_Position = to_clip(from_eye);
}
#else
#include "sunlight.glsl"
uniform sampler2D noise, sky, sharp_ground, mirror;
uniform float mirrored_share;  // 1 if the mirror was drawn for this frame.
out vec4 pixel;

void main() {
    vec2 tilt = texture(noise, ripple_plan.xy).ar - 0.5;
#ifdef FINE
    vec2 point = eye.xy + from_eye.xy;
    tilt = 0.6 * (tilt + texture(noise, (mat2(0.8, 0.6, -0.6, 0.8) * point - 0.2 * time) / 13.0).ra - 0.5);
#endif
    float range = length(from_eye);
    vec3 ray = from_eye * (1.0 / range);
    float grazing = 1.0 - abs(ray.z);
    ray = vec3(ray.xy + 0.2 * tilt, abs(abs(ray.z) + 0.3 * dot(tilt, ray.xy)));
    vec4 bed = texture(sharp_ground, offset_texel(ripple_plan.zw + 0.005 * tilt));
#ifdef FINE
    float sun = sunlight(sun_space(eye + from_eye));
    vec3 mirrored = textureLod(sky, 0.5 + ray.xy * (0.495 / (length(ray) + ray.z)), 0.0).rgb;
    vec4 clip = to_clip(from_eye);
    vec2 seen_at = 0.5 + vec2(-0.5, 0.5) * clip.xy / clip.w + tilt * vec2(0.03, 0.12) * min(0.3 + 6.0 / range, 1.0);
    mirrored = mix(mirrored, texture(mirror, seen_at).rgb, deep.a * mirrored_share);
#else
    float sun = bed.a;
    vec3 mirrored = mix(air.rgb, overhead.rgb, min(2.6 * ray.z, 1.0));
    // Banks to the side of a river stand higher than those along it, but the band is of one height all round.
    mirrored = mix(mirrored, banks.rgb, clamp(16.0 * (banks.a - ray.z), 0.0, 0.8));
#endif
    vec3 body = mix(deep.rgb, bed.rgb, 0.8 * deep.a) * (mix(sunward.a, 1.0, sun) * (1.0 + 0.4 * tilt.y));
    float glitter = max(dot(ray, sunward.xyz) * inversesqrt(dot(ray, ray)) * 70.0 - 69.0, 0.0);
    vec3 color = mix(body, mirrored, 0.16 + 0.72 * grazing * grazing * grazing) + sun * glitter * glitter * glint;
    pixel = vec4(air.a * mix(color, air.rgb, range / (range + overhead.a)), 1.0);
}
#endif
