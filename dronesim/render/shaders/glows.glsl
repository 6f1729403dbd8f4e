// Streaks of light with round ends, facing the eye. glows.py describes the attributes.
#include "scene.glsl"

#ifdef VERTEX
in vec2 corner;
in vec4 head, tail;  // The last parts are the radius and the opacity.
in vec3 paint;
out vec2 place;  // Along and across, in radii.
flat out float span;
flat out vec4 color;

const float NEAREST = 0.12;
const float THINNEST = 0.005;  // Of the picture's half width, so that a far shot is still seen.

void main() {
    vec3 right = normalize(screen_to_ray[0]), up = normalize(screen_to_ray[1]), ahead = normalize(screen_to_ray[2]);
    vec3 a = head.xyz - eye, b = tail.xyz - eye;
    float depth_a = dot(a, ahead), depth_b = dot(b, ahead);
    bool seen = max(depth_a, depth_b) > NEAREST;
    if (seen && depth_a < NEAREST) a = mix(a, b, (NEAREST - depth_a) / (depth_b - depth_a));
    if (seen && depth_b < NEAREST) b = mix(b, a, (NEAREST - depth_b) / (depth_a - depth_b));
    depth_a = max(depth_a, NEAREST);
    depth_b = max(depth_b, NEAREST);
    vec2 apart = vec2(dot(a, right), dot(a, up)) / depth_a - vec2(dot(b, right), dot(b, up)) / depth_b;
    vec2 along = length(apart) > 1e-6 ? normalize(apart) : vec2(1.0, 0.0);
    float least = THINNEST * length(screen_to_ray[0]) / length(screen_to_ray[2]);
    float radius_a = max(head.w / depth_a, least), radius_b = max(head.w / depth_b, least);
    bool front = corner.x > 0.0;
    float depth = front ? depth_a : depth_b, radius = front ? radius_a : radius_b;
    vec2 offset = (along * corner.x + vec2(-along.y, along.x) * corner.y) * radius * depth;
    span = length(apart) / (radius_a + radius_b);
    place = vec2(corner.x * (span + 1.0), corner.y);
    color = vec4(paint, tail.w);
    gl_Position = seen ? to_clip((front ? a : b) + right * offset.x + up * offset.y) : vec4(2.0, 2.0, 2.0, 1.0);
}
#else
in vec2 place;
flat in float span;
flat in vec4 color;
out vec4 pixel;

void main() {
    float core = max(1.0 - length(vec2(max(abs(place.x) - span, 0.0), place.y)), 0.0);
    float trailing = span > 0.01 ? mix(1.0, clamp(0.75 + 0.6 * place.x / span, 0.0, 1.0), min(span, 1.0)) : 1.0;
    pixel = vec4(mix(color.rgb, vec3(1.0), smoothstep(0.55, 0.95, core)), color.a * smoothstep(0.0, 0.6, core) * trailing);
}
#endif
