// A model on the turntable. COARSE lights it per vertex, for software rasterisers; OVERHEAD gives its depth from above.
#include "studio.glsl"
#include "studio_light.glsl"

#ifdef VERTEX
#define PASSED out
#else
#define PASSED in
#endif
PASSED vec3 shadow_at;
flat PASSED float woven;
#ifdef COARSE
PASSED vec3 covered, uncovered;
#else
PASSED vec3 surface, facing;
flat PASSED vec3 color;
flat PASSED vec4 look;
#endif

#ifdef VERTEX
uniform vec4 fit;  // The model's point that stands on the middle of the turntable, and its scale.
in vec3 corner, normal, paint;
in vec4 finish;

void main() {
    vec3 point = (corner - fit.xyz) * fit.w;
#ifdef OVERHEAD
    gl_Position = vec4(point.xy, 1.0 - 2.0 * point.z / CEILING, 1.0);
#else
    gl_Position = to_clip(point);
    vec3 clear = point + 0.02 * normal;
    shadow_at = vec3(0.5 + 0.5 * clear.xy, 1.0 - (clear.z + 0.01) / CEILING);
    woven = finish.w * abs(normal.z);
#ifdef COARSE
    shade(point, normal, paint, finish, covered, uncovered);
#else
    surface = point, facing = normal, color = paint, look = finish;
#endif
#endif
}
#elif defined(OVERHEAD)
void main() {}
#else
uniform sampler2DShadow shadows;
uniform float threads;  // Of carbon, across the turntable.
out vec4 pixel;

void main() {
#ifdef COARSE
    float sky = texture(shadows, shadow_at);
#else
    vec3 covered, uncovered, a = vec3(0.006, 0.002, 0.0), b = vec3(-0.001, 0.003, 0.0);
    shade(surface, normalize(facing), color, look, covered, uncovered);
    float sky = 0.25 * (texture(shadows, shadow_at + a) + texture(shadows, shadow_at - a)
                      + texture(shadows, shadow_at + b) + texture(shadows, shadow_at - b));
#endif
    vec2 thread = mat2(1.0, 1.0, -1.0, 1.0) * shadow_at.xy * threads, wave = abs(fract(thread) - 0.5) - 0.25;
    float twill = clamp(40.0 * wave.x * wave.y, -1.0, 1.0) * max(1.0 - 1.6 * fwidth(thread.x), 0.0);
    vec3 seen = mix(covered, uncovered, sky) * (1.0 + 0.22 * woven * twill);
    pixel = vec4(marking.y < 1.0 ? AMBER : min(seen, 1.0), 1.0) * marking.y;
}
#endif
