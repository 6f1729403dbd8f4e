// The next opening: green from the side it is entered on, and red from the other.
#include "scene.glsl"

uniform mat3 axes;
uniform vec3 centre, halves, aim;  // The first half is the arrows' scale. The aim is in the opening's own axes.
uniform int style;

const int FRAME = 0, RING = 1, CURTAIN = 2, DIAMOND = 3;

#ifdef VERTEX
in vec3 corner;
in float arrow;
out vec2 across;
out vec3 from_eye;
flat out float strength;  // Of an arrow; negative on the pane.

void main() {
    float travel = fract(arrow / ARROWS + 0.45 * time);
    vec3 path = aim + vec3((4.0 * travel - 3.0) * halves.x, 0.0, style == CURTAIN ? -0.6 * halves.x : -0.65 * halves.z);
    vec3 point = arrow < 0.0 ? corner * halves : corner * halves.x + path;
    strength = arrow < 0.0 ? -1.0 : min(4.0 * min(travel, 1.0 - travel), style == DIAMOND ? 0.4 : 0.9);
    across = corner.yz;
    from_eye = centre - eye + axes * point;
    gl_Position = to_clip(from_eye);
}
#else
in vec2 across;
in vec3 from_eye;
flat in float strength;
out vec4 pixel;

// How far inside the rim, in the arrows' scale. A curtain has one edge: the one that the aim leans to.
float inside() {
    vec2 inset = (1.0 - abs(across)) * halves.yz / halves.x;
    if (style == RING) return 1.0 - length(across);
    if (style == DIAMOND) return 1.0 - abs(across.x) - abs(across.y);
    if (style == FRAME) return min(inset.x, inset.y);
    return abs(aim.y) > abs(aim.z) ? (1.0 - across.x * sign(aim.y)) * halves.y / halves.x : (1.0 + across.y) * halves.z / halves.x;
}

void main() {
    const vec3 GO = vec3(0.25, 1.0, 0.6), STOP = vec3(1.0, 0.25, 0.3);
    float edge = inside(), blur = fwidth(edge) + 1e-4, range = length(from_eye);
    float rim = clamp((max(0.055, 1.5 * blur) - edge) / blur + 0.5, 0.0, 1.0);
    // The pane fills in with distance, to be found from afar, and clears as it nears so as to hide nothing.
    float glow = 0.4 * exp(-7.0 * max(edge, 0.0)) * (0.8 + 0.2 * sin(5.0 * time)) + min(0.006 * range / halves.x, 0.35);
    float near_fade = smoothstep(0.4, 2.0, range / halves.x);
    if (style == CURTAIN) {
        float fall = max(1.0 - edge / 2.5, 0.0), top = abs(aim.y) > abs(aim.z) ? 1.0 - smoothstep(-0.2, 0.1, across.y) : 1.0;
        glow = (glow + 0.25) * fall * fall * top;
        rim *= top;
    }
    float pane = max(rim, glow * near_fade) * clamp(edge / blur + 1.0, 0.0, 1.0) * (style == DIAMOND ? 0.6 * near_fade : 1.0);
    if (strength >= 0.0)
        pixel = vec4(GO, strength * near_fade);
    else
        pixel = vec4(dot(centre - eye, axes[0]) > 0.0 ? GO : STOP, pane);
}
#endif
