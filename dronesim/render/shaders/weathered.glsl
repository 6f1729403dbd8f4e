// The pieces of a derelict map. Their grain is laid out in the world, so that it runs on from one to the next.
// These fill the picture, so a software rasteriser is given few varyings; and for what is FAR, only a colour.
#include "scene.glsl"
#include "sunlight.glsl"
#include "lamplight.glsl"

#if defined(FAR)
#define LINK
#define FLAT_LINK
#elif defined(VERTEX)
#define LINK centroid out
#define FLAT_LINK flat out
#else
#define LINK centroid in
#define FLAT_LINK flat in
#endif
LINK vec4 shaded, sunny;  // The last of the first is the share of haze.
FLAT_LINK vec4 color;  // The last is its layer.
FLAT_LINK vec3 air;
#if defined(FAR)
vec2 grain_at;
#elif defined(VERTEX)
out vec2 grain_at;
#else
in vec2 grain_at;
#endif
LINK vec3 sun_at;  // Unless shading is FINE, a texel of the one cascade that holds all of the piece.
#ifdef LAMPS
LINK vec3 lamp_at;
#endif

uniform sampler2DArray weathering;

vec3 seen(vec4 grain) {
#if defined(UNSHADOWED)
    vec3 light = sunny.rgb;
#elif defined(FINE)
    vec3 light = mix(shaded.rgb, sunny.rgb, sunlight(sun_at));
#else
    vec3 light = mix(shaded.rgb, sunny.rgb, texture(shadows, sun_at));
#endif
#ifdef LAMPS
    light = sqrt(light * light + sunny.a * lamplight(lamp_at));
#endif
    return grain.rgb * mix(color.rgb, vec3(1.0), grain.a) * light + shaded.a * air;
}

#ifdef VERTEX
#include "skylight.glsl"
#ifdef FAR
out vec3 far_color;
#endif
uniform vec3 faces[MATERIALS];  // The layers for a wall, a room's wall, and what faces up.
uniform sampler2D noise;
in vec3 corner, normal, face;
in vec3 half_x, half_y, half_z, centre;
in vec4 paint;  // Colour and material.

vec2 across_face(vec3 face, vec3 point) {
    vec3 lean = abs(face);
    return lean.z > max(lean.x, lean.y) ? point.xy : lean.x > lean.y ? point.yz : point.xz;
}

void main() {
    mat3 halves = mat3(half_x, half_y, half_z);
    vec3 size = vec3(length(half_x), length(half_y), length(half_z));
    vec3 vertex = corner, outward = normal, side = face;
#ifdef HALF_BOX
    // The mesh has three faces. Each that looks away from the eye is turned over to be the opposite one.
    vec3 turn = dot(eye - centre, halves * face) < 0.0 ? 1.0 - 2.0 * (face + face.zxy) : vec3(1.0);
    vertex *= turn;
    outward = side = face * turn;
#endif
    vec3 point = centre + halves * vertex, facing = normalize(halves * (outward / (size * size)));
    vec3 from_eye = point - eye;
    gl_Position = to_clip(from_eye);
#ifdef FINE
    gl_ClipDistance[0] = point.z - water_level;  // For the water's mirror.
#endif
    // A corner is often buried in the next piece, so its light is looked up a little way in along the face.
    vec3 inset = centre + halves * (vertex * mix(max(1.0 - 0.5 / size, 0.0), vec3(1.0), abs(outward)));
    vec3 layers = faces[int(paint.a)];
    bool indoors = sky_from(centre + halves * side + 1.3 * facing).g > 0.5;
    color = vec4(2.0 * paint.rgb, facing.z > 0.7 ? layers.z : indoors && abs(facing.z) < 0.3 ? layers.y : layers.x);
    // Panes are counted from their window's corner.
    grain_at = across_face(side, int(paint.a) == GLASS ? (vertex + 1.0) * size : point * halves / size) / TILE;
    grain_at.x += int(paint.a) == GLASS ? floor(8.0 * fract(dot(centre, vec3(0.137, 0.291, 0.413)))) / 8.0 : 0.0;

    // Soot in broad patches, and damp that climbs from the ground.
    float soot = textureLod(noise, (point.xy + vec2(0.7, 0.4) * point.z) / 90.0, 1.0).g;
    vec3 dirt = (0.62 + 0.76 * soot) * mix(vec3(0.74, 0.8, 0.7), vec3(1.0), clamp(point.z / 2.5 + max(facing.z, 0.0), 0.0, 1.0));
    float sky = sky_from(inset + 0.9 * facing).r;
    vec3 open = sky_share(sky), light = ambient(facing) * open * (1.0 + 0.12 * facing.x - 0.06 * facing.y);
    vec3 sun = sun_light * max(dot(facing, to_sun), 0.0);
#ifdef UNSHADOWED
    sun *= open * open * 0.6;
#endif
    dirt *= gloom(sky, length(from_eye)) * (0.95 + 0.1 * fract(dot(centre, vec3(0.137, 0.291, 0.413))));
    float hazy = haze(length(from_eye));
    vec3 shown = exposure * (1.0 - hazy) * dirt;
    shaded = vec4(shown * sqrt(light), hazy);
    sunny = vec4(shown * sqrt(light + sun), shown.g * shown.g * (0.66 + 0.34 * facing.z + 0.08 * facing.x));
    air = exposure * horizon;
#if defined(FINE)
    sun_at = sun_space(point);
#elif defined(FAR)
    sun_at = cascade_texel(inset + 0.3 * facing, centre, length(size) + 0.3);
#else
    sun_at = cascade_texel(point, centre, length(size));
#endif
#ifdef LAMPS
    lamp_at = lamp_space(point + 0.3 * vec3(facing.xy, 0.0));
#endif
#ifdef FAR
    far_color = seen(textureLod(weathering, vec3(0.5, 0.5, color.a), 20.0));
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
    pixel = vec4(seen(texture(weathering, vec3(grain_at, color.a))), 1.0);
}
#endif
#endif
