// The cards of foliage.py, instanced on the pieces that they cover. With DEPTH they face the sun, for a shadow map.
#ifdef VERTEX
in vec3 root, reach, outward;
in vec2 spread, texel, look;
in vec3 half_x, half_y, half_z, centre;
out vec2 leaf_at;

// The corner's place. `right` and `up` lie across the line of sight, and `grown` is 0..1.
vec3 corner(vec3 pivot, vec3 right, vec3 up, float grown) {
    float radius = length(half_x);
    vec3 held = half_x * reach.x + half_y * reach.y + normalize(half_z) * radius * reach.z;
    return pivot + grown * (held + radius * (spread.x * right + spread.y * up));
}

// A cone's level card fills in for its upright one, as that is seen more and more from its end.
float from_above(vec3 towards) {
    return smoothstep(0.15, 0.6, abs(dot(towards, normalize(half_z))));
}

vec3 rightward(vec3 towards) {
    return normalize(cross(normalize(half_z), towards) + 1e-5);
}
#endif

#ifdef DEPTH
#ifdef VERTEX
uniform mat4 projection;

void main() {
    vec3 to_sun = -normalize(vec3(projection[0].z, projection[1].z, projection[2].z)), right = rightward(to_sun);
    vec3 pivot = centre + mat3(half_x, half_y, half_z) * root;
    leaf_at = texel;
    gl_Position = projection * vec4(corner(pivot, right, cross(to_sun, right), look.y < 0.0 ? from_above(to_sun) : 1.0), 1.0);
}
#else
uniform sampler2D leaves;
in vec2 leaf_at;

void main() {
    if (texelFetch(leaves, ivec2(leaf_at * vec2(textureSize(leaves, 1))), 1).a < 0.7) discard;
}
#endif

#elif defined(VERTEX)
#include "scene.glsl"
#include "sunlight.glsl"
#include "lamplight.glsl"
uniform float fineness;  // The preset's `detail`.
in vec4 paint;
centroid out vec3 leaf_color;
flat out vec3 ink_color, air;

const vec3 BARK = vec3(0.36, 0.28, 0.21);

void main() {
    mat3 halves = mat3(half_x, half_y, half_z);
    float radius = length(half_x), range = distance(centre, eye), lot = fract(dot(centre, vec3(0.137, 0.291, 0.413)));
    vec3 pivot = centre + halves * root, towards = (eye - centre) / range;
    vec3 out_of = normalize(half_x) * outward.x + normalize(half_y) * outward.y + normalize(half_z) * outward.z;
    float grown = look.y < 0.0 ? from_above(towards) : smoothstep(look.y, 1.5 * look.y + 1e-6, radius * fineness / range);

    // Cards on a bough lean outward, so that where two cross, neither comes to the front all at once.
    bool on_shell = look.y > 0.0 && spread != vec2(0.0);
    vec3 facing = on_shell ? normalize(towards + 0.45 * out_of) : towards, right = rightward(facing), up = cross(facing, right);
    grown *= on_shell ? smoothstep(-0.55, -0.25, dot(out_of, towards)) : 1.0;  // Those behind it are hidden.
    vec3 point = corner(pivot, right, up, grown);
    point += look.y > 0.0 ? 0.008 * radius * sin(vec3(1.3, 1.7, 2.1) * time + 5.0 * pivot.zxy) : vec3(0.0);
    gl_Position = to_clip(point - eye);
#ifdef FINE
    gl_ClipDistance[0] = point.z - water_level;  // For the water's mirror.
#endif
    // The large cards are mirrored on half of the pieces. Their cells are as wide as a quarter of the atlas.
    leaf_at = vec2(look.y == 0.0 && lot > 0.5 ? (floor(4.0 * texel.x - 0.01 * spread.x) + 0.5) / 2.0 - texel.x : texel.x, texel.y);

    // Lit as the ball or cone that it is part of. Shadows are looked up beyond that, which would shade itself.
    vec3 normal = out_of + 0.8 * (spread.x * right + spread.y * up) + (look.y == 0.0 ? 0.6 * towards : vec3(0.0));
    float sun = mix(0.22, 1.0, sunlight(sun_space(pivot + (1.1 * radius + 0.3) * to_sun), false));
    float through = max(-dot(towards, to_sun), 0.0);  // Leaves glow against the sun.
    vec3 light = ambient(clamp(normal, -1.0, 1.0)) * (0.92 + 0.22 * normal.z);
    light += sun * sun_light * (max(0.36 + 0.6 * dot(normal, to_sun), 0.02) + 0.3 * through * through * vec3(1.0, 1.0, 0.4));
#ifdef LAMPS
    light += 0.7 * lamplight(lamp_space(pivot));
#endif
    float hazy = haze(range), inside = look.y == 0.0 ? 1.0 - 0.16 * smoothstep(0.07, 0.2, radius * fineness / range) : 1.0;
    vec3 shown = exposure * (1.0 - hazy) * look.x * inside * (0.96 + 0.16 * lot) * sqrt(max(light, 0.0));
    leaf_color = paint.rgb * shown;
    ink_color = BARK * shown;
    air = exposure * hazy * horizon;
}
#else
#include "cutout.glsl"
#endif
