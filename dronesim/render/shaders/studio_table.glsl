// The turntable. Its RIM is traced inside a wider band, so that its edges are smooth without multisampling.
#include "studio.glsl"

#ifdef VERTEX
in vec2 corner;
out vec2 point;

void main() {
    point = corner;
    gl_Position = to_clip(vec3(corner, 0.0));
}
#else
uniform sampler2D ground;
in vec2 point;
out vec4 pixel;

float inside(float radius, float edge) {
    return clamp((edge - radius) / fwidth(radius) + 0.5, 0.0, 1.0);
}

void main() {
    float side = dot(point, axes[1].xy);
    vec3 color = vec3(0.31, 0.36, 0.46) * (1.0 - 0.42 * dot(point, point) + 0.1 * side);
    color *= 0.36 + 0.64 * texture(ground, 0.5 + 0.5 * point).r;
#ifdef RIM
    float radius = length(point), top = inside(radius, 1.0);
    float foot = length(point + (point - eye.xy) * min(0.055 / eye.z, 0.035));
    float mark = abs(fract(atan(point.y, point.x) * 5.7296) - 0.5);
    float ticks = clamp((0.03 - mark) / (4.0 * length(fwidth(point))) + 0.5, 0.0, 1.0);
    color += 0.14 * ticks * (inside(radius, 0.94) - inside(radius, 0.91));
    color += AMBER * 0.16 * smoothstep(0.9, 0.98, radius);
    color = mix(color, AMBER, inside(radius, 0.988) - inside(radius, 0.974));
    color = mix(vec3(0.07, 0.09, 0.13) * (1.0 + 0.5 * side), color, top);
    float solid = max(top, inside(foot, 1.0));
    float shade = 0.45 * (1.0 - smoothstep(0.95, 1.1, foot)) * (1.0 - smoothstep(1.1, 1.19, radius));
    pixel = vec4(color * solid, max(solid, shade));
#else
    pixel = vec4(color, 1.0);
#endif
}
#endif
