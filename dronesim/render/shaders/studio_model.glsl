// A model under soft boxes that move with the camera. With OVERHEAD, its depth from above.
#include "studio.glsl"

#ifdef VERTEX
uniform vec4 fit;  // The model's point that stands on the middle of the turntable, and its scale.
in vec3 corner, normal, paint;
in vec4 finish;  // Gloss, metal, glow and weave.
out vec3 point, facing;
flat out vec3 color;
flat out vec4 look;

void main() {
    point = (corner - fit.xyz) * fit.w;
    facing = normal;
    color = paint * paint;
    look = finish;
#ifdef OVERHEAD
    gl_Position = vec4(point.xy, 1.0 - 2.0 * point.z / CEILING, 1.0);
#else
    gl_Position = to_clip(point);
#endif
}
#elif defined(OVERHEAD)
void main() {}
#else
uniform sampler2DShadow shadows;
uniform vec2 marking;  // How strongly it is picked out, and its opacity.
uniform float threads;  // Of carbon, to the unit.
in vec3 point, facing;
flat in vec3 color;
flat in vec4 look;
out vec4 pixel;

float open_sky(vec3 normal) {
    vec3 at = point + 0.022 * normal;
    at = vec3(0.5 + 0.5 * at.xy, 1.0 - (at.z + 0.012) / CEILING);
    const vec3 a = vec3(0.009, 0.004, 0.0), b = vec3(-0.002, 0.005, 0.0);
    return 0.25 * (texture(shadows, at + a) + texture(shadows, at - a)
                 + texture(shadows, at + b) + texture(shadows, at - b));
}

float soft_box(vec3 ray, vec3 towards, float size, float blur) {
    return smoothstep(size - blur, size + 0.3 * blur, dot(ray, towards));
}

void main() {
    vec3 normal = normalize(facing), ray = normalize(point - eye), mirrored = reflect(ray, normal);
    vec3 left = axes[1], ahead = vec3(left.y, -left.x, 0.0), up = vec3(0.0, 0.0, 1.0);
    vec3 key = 0.55 * left - 0.45 * ahead + 0.7 * up, rim = -0.62 * left + 0.66 * ahead + 0.42 * up;
    vec3 fill = -0.75 * left - 0.62 * ahead + 0.2 * up;
    float sky = open_sky(normal), grazing = 1.0 - abs(dot(ray, normal));

    vec2 thread = mat2(1.0, 1.0, -1.0, 1.0) * point.xy * threads;
    vec2 wave = abs(fract(thread) - 0.5) - 0.25;
    float twill = clamp(40.0 * wave.x * wave.y, -1.0, 1.0) * max(1.0 - 1.6 * fwidth(thread.x), 0.0);
    float sheen = 1.0 + 0.45 * look.w * twill * abs(normal.z);

    vec3 light = vec3(0.17, 0.19, 0.24) * (1.0 + 0.5 * normal.z) * (0.6 + 0.4 * sky)
               + vec3(0.95, 0.9, 0.82) * max(dot(normal, key), 0.0) * (0.35 + 0.65 * sky)
               + vec3(0.2, 0.25, 0.34) * max(dot(normal, fill), 0.0)
               + 0.3 * AMBER * max(dot(normal, rim), 0.0) * sky;
    float blur = mix(0.6, 0.08, look.x);
    vec3 room = vec3(0.1, 0.12, 0.16) * (1.0 + mirrored.z)
              + vec3(2.6, 2.5, 2.4) * soft_box(mirrored, key, 0.9, blur) * (0.3 + 0.7 * sky)
              + vec3(1.0, 1.25, 1.7) * soft_box(mirrored, fill, 0.88, blur)
              + vec3(2.4, 1.7, 0.8) * soft_box(mirrored, rim, 0.93, blur) * sky
              + vec3(0.7, 0.8, 1.0) * soft_box(mirrored, 0.6 * left + 0.72 * ahead + 0.35 * up, 0.9, blur) * sky;
    float edge = grazing * grazing * grazing;
    vec3 mirror = mix(vec3(look.x * (0.06 + 0.3 * edge)), 0.55 * color + 0.03 + 0.1 * edge, look.y);
    vec3 seen = (color * light * (1.0 - 0.5 * look.y) + room * mirror) * sheen;
    seen = mix(seen, 1.5 * color + 0.2, look.z) + AMBER * AMBER * marking.x * (0.06 + 0.7 * grazing * grazing);
    pixel = vec4(mix(sqrt(seen * 1.25 / (1.0 + 0.35 * seen)), AMBER, step(marking.y, 0.99)), 1.0) * marking.y;
}
#endif
