// A weak video signal, in place of lens.glsl: snow and torn lines, or with DIGITAL, blocks.

#ifdef VERTEX
#include "screen.glsl"
#else
uniform sampler2D picture;
uniform vec3 lens;  // As in lens.glsl.
uniform float loss;  // 0 for a clean picture, 1 for none.
uniform float time;
in vec2 screen;
out vec4 pixel;

// Three numbers in 0..1 for a cell of the screen at a moment.
vec3 chance(vec2 cell, float moment) {
    uvec3 seed = uvec3(ivec3(floor(vec3(cell, moment))) + 4096);
    uint bits = seed.x * 0x9E3779B1u + seed.y * 0x85EBCA77u + seed.z * 0xC2B2AE3Du;
    bits = (bits ^ (bits >> 15)) * 0x2C1B3C6Du;
    bits = (bits ^ (bits >> 13)) * 0x297A2D39u;
    return vec3((uvec3(bits) >> uvec3(2, 12, 22)) & 1023u) / 1024.0;
}

vec3 seen(vec2 at) {
    vec2 square = at * vec2(1.0, lens.y);
    return texture(picture, 0.5 + at * (lens.z / (1.0 - lens.x * dot(square, square)))).rgb;
}

#ifdef DIGITAL
// The bit rate falls first, from the sides inwards; then whole blocks are lost.
vec3 received() {
    vec2 blocks = 20.0 * vec2(1.0, lens.y);
    vec3 luck = chance(screen * blocks, time * 8.0);
    float starved = loss * (3.0 + 1.5 * abs(screen.x)) + 1.2 * luck.x * min(4.0 * loss, 1.0) - 0.9;
    vec2 cells = blocks * exp2(max(3.0 - floor(starved), 0.0));
    vec2 at = starved > 0.0 ? (floor(screen * cells) + 0.5) / cells : screen;
    bool smeared = luck.y < 0.9 * (loss - 0.55);
    vec3 color = seen(smeared ? vec2(at.x, min((floor(screen.y * blocks.y) + 1.0 + 2.0 * luck.z) / blocks.y, 1.0)) : at);
    float levels = mix(96.0, 14.0, loss);
    return luck.z < 8.0 * (loss - 0.875) ? vec3(0.1 + 0.03 * luck.x) : floor(color * levels + 0.5) / levels;
}
#else
// Snow comes first, then streaks and torn lines; the colour goes before the picture does.
vec3 received() {
    float field = time * 50.0, line = screen.y * 240.0;
    vec3 row = chance(vec2(-900.0, line), field), grain = chance(vec2(screen.x * 260.0, line), field);
    vec3 burst = chance(vec2(-901.0, screen.y * 7.0 + time * 3.0), time * 12.0);
    float torn = step(burst.x, 0.45 * loss * loss);
    float slip = torn * (burst.y - 0.5) * 0.14 * loss + (row.x - 0.5) * (0.012 * loss * loss + 0.025 * torn);
    vec3 color = seen(vec2(clamp(screen.x + slip, -1.0, 1.0), screen.y));
    color = mix(color, vec3(dot(color, vec3(0.3, 0.59, 0.11))), smoothstep(0.45, 0.85, loss + 0.2 * torn));
    color += loss * (0.36 * (grain.x - 0.5) + 0.16 * (1.0 - loss) * (row.zyx - 0.5));
    bool streak = row.y < 0.07 * loss && fract(screen.x * 0.7 + 9.0 * row.z) < 0.3;
    return mix(color, vec3(grain.y), max(smoothstep(0.6, 1.0, loss), streak ? 0.8 : 0.35 * torn));
}
#endif

void main() {
    pixel = vec4(received() * (1.0 - 0.06 * step(1e-6, lens.x) * dot(screen, screen)), 1.0);
}
#endif
