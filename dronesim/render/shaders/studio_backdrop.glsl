// The wall behind the turntable, with a pool of light on it.

#ifdef VERTEX
#include "screen.glsl"
#else
uniform vec4 pool;  // Scale and middle.
in vec2 screen;
out vec4 pixel;

void main() {
    vec2 from = (screen - pool.zw) * pool.xy, low = from * vec2(0.8, 2.0) + vec2(0.0, 0.9);
    vec3 color = mix(vec3(10.0, 14.0, 22.0), vec3(50.0, 66.0, 94.0), exp(-0.55 * dot(from, from)));
    float dither = fract(52.9829 * fract(dot(gl_FragCoord.xy, vec2(0.06711, 0.00584)))) - 0.5;
    pixel = vec4((color + vec3(20.0, 12.0, -4.0) * exp(-dot(low, low)) + dither) / 255.0, 1.0);
}
#endif
