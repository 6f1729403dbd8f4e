// Instanced pieces. All that can be is worked out per vertex, for the sake of software rasterisers.
// For what is FAR, that is everything.
#include "scene.glsl"
#include "sunlight.glsl"
#include "lamplight.glsl"
#include "plan.glsl"
#include "heights.glsl"

#if defined(FAR)
#define LINK
#define SMOOTH_LINK
#define FLAT_LINK
#elif defined(VERTEX)
#define LINK out
#define SMOOTH_LINK centroid out
#define FLAT_LINK flat out
#else
#define LINK in
#define SMOOTH_LINK centroid in
#define FLAT_LINK flat in
#endif
SMOOTH_LINK vec3 shaded;
SMOOTH_LINK vec4 sunny;  // The last is the share of the horizon's colour that it mirrors.
FLAT_LINK vec4 color, ink;  // The last of each is its material, and whether it is printed.
// Uniforms come through the vertex stage, since a software rasteriser reads those of a block slowly.
FLAT_LINK vec4 air;  // The horizon's colour as exposed, and the visibility.
FLAT_LINK vec3 cascades;
FLAT_LINK vec2 inner_at;
LINK vec2 grain_at;
LINK vec3 from_eye, sun_at;
#ifdef LAMPS
LINK vec4 lamp_at;  // The last is the share of their light that it takes.
#endif
#ifdef FINE
LINK vec4 to_edges;  // Of a box's face, in widths of its rim.
LINK float near_ground;  // 1 at the ground, and 0 where that no longer darkens it.
uniform sampler2D marks;
#endif

uniform sampler2DArray materials;

vec3 seen(vec2 grain) {
#ifdef UNSHADOWED
    vec3 light = mix(shaded, sunny.rgb, 0.85);
#else
    vec3 light = mix(shaded, sunny.rgb, sunlight(sun_at, true, cascades, inner_at));
#endif
#ifdef LAMPS
    light = sqrt(light * light + lamp_at.w * lamplight(lamp_at.xyz));
#endif
#if defined(FINE) && !defined(VERTEX)
    float edge = min(min(to_edges.x, to_edges.y), min(to_edges.z, to_edges.w));
    vec2 spread = fwidth(to_edges.xy);
    grain.r = mix(grain.r, 0.42, clamp((1.0 - edge) / (max(spread.x, spread.y) + 0.02) + 0.5, 0.0, 1.0) * step(edge, 2.0));
    light *= 1.0 - 0.4 * clamp(near_ground, 0.0, 1.0) * texture(marks, plan_texel(eye.xy + from_eye.xy)).r;
#endif
    vec3 surface = mix(color.rgb, ink.rgb, grain.g * ink.a) * light * (2.0 * grain.r);
    return mix(air.rgb, surface, (1.0 - sunny.a) * air.a / (length(from_eye) + air.a));
}

#ifdef VERTEX
#ifdef FAR
out vec3 far_color;
#endif
uniform vec4 looks[MATERIALS];  // Repeats a metre, gloss, glow, width of the rim.
in vec3 corner, normal, face;
in float tone;
in vec3 half_x, half_y, half_z, centre;
in vec4 paint;  // Colour and material.

vec2 across_face(vec3 point) {
    vec3 lean = abs(face);
    return lean.z > max(lean.x, lean.y) ? point.xy : lean.x > lean.y ? point.yz : point.xz;
}

void main() {
    mat3 halves = mat3(half_x, half_y, half_z);
    vec3 size = vec3(length(half_x), length(half_y), length(half_z));
    vec3 point = centre + halves * corner, facing = normalize(halves * (normal / (size * size)));
    int material = int(paint.a);
    vec4 look = looks[material];
    from_eye = point - eye;
    gl_Position = to_clip(from_eye);
    sun_at = sun_space(point);
    cascades = cascade_reach;
    inner_at = inner_centre;

    bool banner = material == BANNER, boxed = dot(corner, corner) > 2.99, glows = look.z >= 1.0;
    // A banner's back is pale, to stand out against trees, with piping in its colour and none of its chevrons.
    bool back = banner && face.x > 0.5;
    color = vec4(back ? vec3(0.8, 0.81, 0.84) : paint.rgb, paint.a);
    vec3 print = back ? 0.85 * paint.rgb : vec3(max(paint.r, max(paint.g, paint.b)));
    ink = banner ? vec4(print, abs(face.x) > 0.5) : vec4(0.43, 0.23, 0.13, 1.0);
    // A banner's print is laid out in widths of its panel, from the middle. Other grain starts somewhere of its own.
    float lot = fract(dot(centre, vec3(0.137, 0.291, 0.413)));
    grain_at = banner ? 0.5 + 0.5 * corner.yz * size.yz / size.y : across_face(corner * size) * look.x + vec2(lot, 0.0);
    grain_at.y = back ? 0.5 : grain_at.y;
#ifdef FINE
    gl_ClipDistance[0] = point.z - water_level;  // For the water's mirror.
    near_ground = glows || banner ? 0.0 : 1.0 - (point.z - ground_height(point.xy)) / 1.1;
    vec2 inside = across_face(corner * size), extent = across_face(size);
    bool rimmed = boxed && look.w > 0.0 && min(extent.x, extent.y) > 3.0 * look.w;
    to_edges = rimmed ? vec4(extent - inside, extent + inside) / look.w : vec4(9.0);
#endif

    vec3 mirrored = reflect(normalize(from_eye), facing);
    float grazing = 1.0 - abs(dot(mirrored, facing)), glint = max(dot(mirrored, to_sun), 0.0);
    glint *= glint * glint;
    glint *= glint;
    glint = 0.5 * glint * glint + 0.22 * grazing * grazing * grazing;
    // The corners of a large face say little of what its middle mirrors.
    sunny.a = look.y * (0.05 + glint * min(4.0 / max(size.x, size.y), 1.0));
    // Walls see less of the sky towards their foot.
    float open = boxed && abs(facing.z) < 0.5 && half_z.z > 0.9 ? 0.89 + 0.11 * corner.z : 1.0;
    vec3 light = ambient(facing) * open + look.z * daylight;
    shaded = glows ? vec3(1.1) : tone * sqrt(light);
    sunny.rgb = glows ? shaded : tone * sqrt(light + sun_light * max(dot(facing, to_sun), 0.0) * (1.0 - look.z));
    color.rgb += glows ? 0.22 * (1.0 - daylight) * max(paint.r, max(paint.g, paint.b)) : 0.0;
    color.rgb *= exposure;
    ink.rgb *= exposure;
    air = vec4(exposure * horizon, visibility);
#ifdef LAMPS
    // Looked up a little way out, so that the side towards a lamp is the brighter.
    lamp_at = vec4(lamp_space(point + 0.3 * vec3(facing.xy, 0.0)), glows ? 0.0 : 0.66 + 0.34 * facing.z + 0.08 * facing.x);
#endif
#ifdef FAR
    far_color = seen(textureLod(materials, vec3(0.5, 0.5, color.a), 20.0).rg);
#endif
}
#else
out vec4 pixel;

#ifdef FAR
in vec3 far_color;

void main() {
    pixel = vec4(far_color, 1.0);
}
#else
void main() {
#ifdef NO_GRAIN
    pixel = vec4(seen(vec2(0.5, 0.0)), 1.0);
#else
    pixel = vec4(seen(texture(materials, vec3(grain_at, color.a)).rg), 1.0);
#endif
}
#endif
#endif
