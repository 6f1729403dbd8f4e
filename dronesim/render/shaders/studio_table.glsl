// The turntable, traced inside a square around it so that its edges are smooth without multisampling.
#include "studio.glsl"

#ifdef VERTEX
in vec2 corner;
out vec3 point;

void main() {
    point = vec3(1.28 * corner, 0.0);
    gl_Position = to_clip(point);
}
#else
uniform sampler2D ground;
in vec3 point;
out vec4 pixel;

float inside(float radius, float edge) {
    return clamp((edge - radius) / fwidth(radius) + 0.5, 0.0, 1.0);
}

void main() {
    float radius = length(point.xy), top = inside(radius, 1.0);
    float foot = length(point.xy + (point.xy - eye.xy) * min(0.055 / abs(eye.z), 0.035));
    float side = dot(point.xy, axes[1].xy);
    vec3 color = vec3(0.27, 0.32, 0.41) * (1.0 - 0.42 * radius * radius + 0.1 * side);
    float mark = abs(fract(atan(point.y, point.x) * 5.7296) - 0.5);
    float ticks = clamp((0.03 - mark) / (4.0 * length(fwidth(point.xy))) + 0.5, 0.0, 1.0);
    color += 0.16 * ticks * (inside(radius, 0.94) - inside(radius, 0.9));
    color *= 0.36 + 0.64 * texture(ground, 0.5 + 0.5 * point.xy).r;
    color += AMBER * 0.16 * smoothstep(0.9, 0.98, radius);
    color = mix(color, AMBER, inside(radius, 0.988) - inside(radius, 0.974));
    color = mix(vec3(0.07, 0.09, 0.13) * (1.0 + 0.5 * side), color, top);
    float solid = max(top, inside(foot, 1.0));
    float shade = 0.45 * (1.0 - smoothstep(0.95, 1.12, foot)) * (1.0 - smoothstep(1.2, 1.28, radius));
    pixel = vec4(color * solid, max(solid, shade));
}
#endif
