// Instanced pieces. All that can be is worked out per vertex, for the sake of software rasterisers.
#include "scene.glsl"
#include "sunlight.glsl"

#ifdef VERTEX
uniform mat4 placement;
uniform vec3 looks[MATERIALS];  // Repeats a metre, gloss, glow.
in vec3 corner, normal, face;
in float tone;
in vec3 half_x, half_y, half_z, centre;
in vec4 paint;  // Colour and material.
centroid out vec3 shaded, sunny, veil;
flat out float printed;
out vec3 grain_at, sun_at;

vec2 across_face(vec3 point) {
    vec3 lean = abs(face);
    return lean.z > max(lean.x, lean.y) ? point.xy : lean.x > lean.y ? point.yz : point.xz;
}

void main() {
    mat3 halves = mat3(half_x, half_y, half_z);
    vec3 size = vec3(length(half_x), length(half_y), length(half_z));
    vec3 point = (placement * vec4(centre + halves * corner, 1.0)).xyz;
    vec3 facing = normalize(mat3(placement) * (halves * (normal / (size * size))));
    vec3 from_eye = point - eye, look = looks[int(paint.a)];
    float range = length(from_eye);
    gl_Position = to_clip(from_eye);

    bool banner = int(paint.a) == BANNER;
    vec3 color = banner && face.x > 0.5 ? mix(paint.rgb, vec3(0.3, 0.32, 0.36), 0.88) : paint.rgb * tone;
    printed = float(banner && face.x < -0.5);
    // A banner's print is laid out in widths of its panel, from the middle.
    vec2 print_at = 0.5 + 0.5 * corner.yz * size.yz / size.y;
    grain_at = vec3(banner ? print_at : across_face(corner * size) * look.x, paint.a);
    sun_at = sun_space(point);

    vec3 mirrored = reflect(from_eye / range, facing);
    float grazing = 1.0 - abs(dot(mirrored, facing));
    float glint = pow(max(dot(mirrored, to_sun), 0.0), 12.0) * 0.5 + 0.05 + 0.22 * grazing * grazing * grazing;
    float clear = (1.0 - look.y * glint) * (1.0 - haze(range));
    vec3 light = ambient(facing) + look.z;
    shaded = 2.0 * clear * lit(color, light);
    sunny = 2.0 * clear * lit(color, light + sun_light * max(dot(facing, to_sun), 0.0) * (1.0 - look.z));
    veil = (1.0 - clear) * horizon;
}
#else
uniform sampler2DArray materials;
centroid in vec3 shaded, sunny, veil;
flat in float printed;
in vec3 grain_at, sun_at;
out vec4 pixel;

void main() {
    vec2 grain = texture(materials, grain_at).rg;
    vec3 color = mix(shaded, sunny, sunlight(sun_at)) * grain.r;
    color = mix(color, vec3(max(color.r, max(color.g, color.b))), grain.g * printed);
    pixel = vec4(color + veil, 1.0);
}
#endif
