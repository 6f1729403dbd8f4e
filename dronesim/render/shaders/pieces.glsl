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
centroid out vec4 color_ink, shade_range, sun_glint;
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
    color_ink = vec4(color, float(banner && face.x < -0.5));
    grain_at = vec3(look.x > 0.0 ? across_face(corner * size) * look.x : 0.5 + 0.5 * across_face(corner), paint.a);
    sun_at = sun_space(point);

    vec3 mirrored = reflect(from_eye / range, facing);
    float grazing = 1.0 - abs(dot(mirrored, facing));
    float glint = pow(max(dot(mirrored, to_sun), 0.0), 12.0) * 0.5 + 0.05 + 0.22 * grazing * grazing * grazing;
    shade_range = vec4(ambient(facing) + look.z, range);
    sun_glint = vec4(sun_light * max(dot(facing, to_sun), 0.0) * (1.0 - look.z), look.y * glint);
}
#else
uniform sampler2DArray materials;
centroid in vec4 color_ink, shade_range, sun_glint;
in vec3 grain_at, sun_at;
out vec4 pixel;

void main() {
    vec2 grain = texture(materials, grain_at).rg;
    float sun = sunlight(sun_at);
    vec3 color = mix(color_ink.rgb, vec3(0.96), grain.g * color_ink.a) * 2.0 * grain.r;
    color = lit(color, max(shade_range.rgb + sun * sun_glint.rgb, 0.0));
    color = mix(color, horizon, sun_glint.a * (0.5 + 0.5 * sun));
    pixel = vec4(hazed(color, shade_range.a), 1.0);
}
#endif
