// A vehicle's shadow on the level that it drives on: that of its largest boxes from the sun, and from the sky under it.
#include "scene.glsl"
#include "sunlight.glsl"

const int BOXES = 4;
const float LIFT = 0.04, SKIRT = 0.5;  // Metres: it clears paving, and darkens the ground so far around.
uniform mat4x3 placement;
uniform vec3 boxes[2 * BOXES];  // The lowest and highest corner of each, in the vehicle's frame.

#ifdef VERTEX
in vec2 corner;
out vec3 in_body, sun_at;

void main() {
    vec2 ahead = normalize(placement[0].xy), low = vec2(1e3), high = -low;
    mat2 heading = mat2(ahead, -ahead.y, ahead.x);
    vec2 run = -to_sun.xy * heading / max(to_sun.z, 0.08);
    for (int n = 0; n < BOXES; n++) {
        vec2 thrown = run * boxes[2 * n + 1].z;
        low = min(low, boxes[2 * n].xy + min(thrown, 0.0));
        high = max(high, boxes[2 * n + 1].xy + max(thrown, 0.0));
    }
    vec3 offset = vec3(heading * mix(low - SKIRT, high + SKIRT, 0.5 + 0.5 * corner), 0.0), point = placement[3] + offset;
    in_body = offset * mat3(placement);
    sun_at = sun_space(point);
    gl_Position = to_clip(point - eye + vec3(0.0, 0.0, min(LIFT, 0.5 * (eye.z - point.z))));
}
#else
in vec3 in_body, sun_at;
out vec4 pixel;

void main() {
    vec3 stride = 1.0 / (to_sun * mat3(placement) + 1e-5);
    float through = 0.0, away = SKIRT;
    for (int n = 0; n < BOXES; n++) {
        vec3 low = boxes[2 * n] - in_body, high = boxes[2 * n + 1] - in_body;
        vec3 enters = min(low * stride, high * stride), leaves = max(low * stride, high * stride);
        through = max(through, min(min(leaves.x, leaves.y), leaves.z) - max(max(max(enters.x, enters.y), enters.z), 0.0));
        away = min(away, length(max(max(low.xy + 0.2, 0.2 - high.xy), 0.0)));
    }
    float shade = 1.1 * (1.0 - ground_shade.g) * smoothstep(0.0, 0.2, through) * sunlight(sun_at);
    pixel = vec4(0.0, 0.01, 0.04, 1.0 - (1.0 - shade) * (0.55 + 0.45 * smoothstep(0.0, SKIRT, away)));
}
#endif
