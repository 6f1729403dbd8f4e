// Imported models, lit on whichever side is seen; or with DEPTH, into a depth map.
#include "scene.glsl"
#include "sunlight.glsl"
#include "lamplight.glsl"

#ifdef VERTEX
#define LINK out
#else
#define LINK in
#endif
LINK vec2 uv_at;
#ifdef DEPTH
LINK float height;
#else
LINK vec3 from_eye, sun_at, turned, tint;
// Uniforms come through the vertex stage, since a software rasteriser reads those of a block slowly.
flat LINK vec4 air;  // The horizon's colour as exposed, and the visibility.
flat LINK vec3 sun_way, sun_color, above, below, cascades;
flat LINK vec2 inner_at;
flat LINK mat3 face_to_sun;  // Into the sun's space, times a texel's share of a cascade.
#ifdef LAMPS
LINK vec3 lamp_at;
#endif
#endif

#ifdef VERTEX
uniform mat4x3 placement;
uniform mat4 projection;
uniform vec3 paint;
in vec3 corner, normal, color;
in vec2 uv;

void main() {
    vec3 point = placement * vec4(corner, 1.0);
    uv_at = uv;
#ifdef DEPTH
    gl_Position = projection * vec4(point, 1.0);
    height = point.z;
#else
    from_eye = point - eye;
    gl_Position = to_clip(from_eye);
    sun_at = sun_space(point);
    turned = mat3(placement) * normal / length(placement[0]);
    tint = exposure * paint * color;
    air = vec4(exposure * horizon, visibility);
    sun_way = to_sun;
    sun_color = sun_light;
    above = sky_light;
    below = mix(bounce_light, vec3(dot(bounce_light, vec3(0.4))), 0.7);  // A ceiling is seldom over grass.
    cascades = cascade_reach;
    inner_at = inner_centre;
    face_to_sun = shadow_texel * mat3(world_to_sun);
#ifdef LAMPS
    lamp_at = lamp_space(point);
#endif
#ifdef FINE
    gl_ClipDistance[0] = point.z - water_level;  // For the water's mirror.
#endif
#endif
}
#else
uniform sampler2D model_texture;
uniform float highest, own_light;
out vec4 pixel;

void main() {
#ifdef TEXTURED
    vec4 texel = texture(model_texture, uv_at);
#else
    vec4 texel = vec4(1.0);
#endif
#ifndef DEPTH
    vec3 face = normalize(cross(dFdx(from_eye), dFdy(from_eye)));
#endif
#ifdef CUT_OUT
    if (texel.a < 0.4) discard;
#endif
#ifdef DEPTH
#ifdef LOW_PARTS
    if (height > highest) discard;
#endif
#else
#ifdef LOW_PARTS
    if (from_eye.z > highest) discard;  // Here it is measured from the eye.
#endif
    face = dot(face, from_eye) > 0.0 ? -face : face;
    vec3 facing = dot(turned, turned) < 1e-12 ? face : normalize(dot(turned, face) < 0.0 ? -turned : turned);
#ifdef UNSHADOWED
    float sunny = 0.85;
#else
    // The shadow map's offset lets the sun in where a thin wall meets a roof. So the offset is taken back, and the
    // shadow is looked up two texels in front of the surface instead.
    vec2 near = abs(sun_at.xy - inner_at), far = abs(sun_at.xy);
    float reach = 1.02 * max(near.x, near.y) < cascades.x ? cascades.x
                : 1.02 * max(far.x, far.y) < cascades.y ? cascades.y : cascades.z;
    float square_on = dot(face, sun_way), slope = length(cross(face, sun_way)) / max(square_on, 0.3);
    vec3 shift = reach * (4.0 * face - 4.0 * slope * sun_way);
    float sunny = sunlight(sun_at + face_to_sun * shift, true, cascades, inner_at);
#endif
    // Walls at right angles differ a little even in shadow, or a plain room would be one flat colour.
    vec3 light = mix(below, above, 0.5 + 0.5 * facing.z) * (1.0 + dot(facing.xy, vec2(0.17, 0.07)));
    light += sun_color * sunny * max(dot(facing, sun_way), 0.0);
#ifdef LAMPS
    light += (0.66 + 0.34 * facing.z) * lamplight(lamp_at);
#endif
    light = mix(light, vec3(1.0), own_light);
    pixel = vec4(mix(air.rgb, lit(texel.rgb * tint, light), air.a / (length(from_eye) + air.a)), 1.0);
#endif
}
#endif
