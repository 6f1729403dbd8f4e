// The next opening: rimmed from the side it is entered on, and crossed out or dashed from the other.
#include "scene.glsl"

uniform mat3 axes;
uniform vec3 centre, halves, aim;  // The first half is the arrows' scale. The aim is in the opening's own axes.
uniform int style;

const int FRAME = 0, RING = 1, CURTAIN = 2, DIAMOND = 3;

#ifdef VERTEX
in vec3 corner;
in vec2 arrow;  // Its number, and the way across its stroke.
out float stroke;
out vec2 across;
out vec3 from_eye;
flat out float strength;  // Of an arrow; negative on the pane.

void main() {
    float travel = fract(arrow.x / ARROWS + 0.45 * time);
    vec3 path = aim + vec3((4.0 * travel - 3.0) * halves.x, 0.0, style == CURTAIN ? -0.6 * halves.x : -0.65 * halves.z);
    vec3 point = arrow.x < 0.0 ? corner * halves : corner * halves.x + path;
    strength = arrow.x < 0.0 ? -1.0 : min(4.0 * min(travel, 1.0 - travel), style == DIAMOND ? 0.5 : 1.0);
    across = corner.yz;
    stroke = arrow.y;
    from_eye = centre - eye + axes * point;
    gl_Position = to_clip(from_eye);
}
#else
uniform vec3 go, stop, casing;
in float stroke;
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

// The share of a pixel that lies less than `width` from a line, given its distance and how that changes over a pixel.
float within(float gap, float width, float blur) {
    return clamp((width - gap) / blur + 0.5, 0.0, 1.0);
}

vec4 over(vec4 below, vec3 color, float cover) {
    return mix(below, vec4(color, 1.0), cover);  // Premultiplied.
}

void main() {
    // A frame's blur is its nearest side's: that of `edge` jumps along the diagonals, and would dot the corners.
    vec2 inset = (1.0 - abs(across)) * halves.yz, side_blur = fwidth(across) * halves.yz / halves.x;
    float edge = inside(), range = length(from_eye);
    float blur = (style != FRAME ? fwidth(edge) : inset.x < inset.y ? side_blur.x : side_blur.y) + 1e-4;
    float diagonal = abs(abs(across.x) - abs(across.y)), diagonal_blur = fwidth(across.x) + fwidth(across.y) + 1e-4;
    float near_fade = smoothstep(0.4, 2.0, range / halves.x);
    if (strength >= 0.0) {
        pixel = vec4(mix(go, casing, within(stroke, 0.3, fwidth(stroke) + 1e-4)), strength * near_fade);
        return;
    }
    bool entering = dot(centre - eye, axes[0]) > 0.0;
    vec3 color = entering ? go : stop;
    // The pane fills in with distance, to be found from afar, and clears as it nears so as to hide nothing.
    float glow = 0.3 * exp(-7.0 * max(edge, 0.0)) * (0.8 + 0.2 * sin(5.0 * time)) + min(0.006 * range / halves.x, 0.35);
    float shown = clamp(edge / blur + 1.0, 0.0, 1.0) * (style == DIAMOND ? near_fade : 1.0);
    if (style == CURTAIN) {
        float fall = max(1.0 - edge / 2.5, 0.0);
        glow = (glow + 0.25) * fall * fall;
        shown *= abs(aim.y) > abs(aim.z) ? 1.0 - smoothstep(-0.2, 0.1, across.y) : 1.0;
    }
    vec4 paint = vec4(color, 1.0) * glow * near_fade;
    if (!entering && style <= RING) {
        float bar = max(0.03, diagonal_blur);
        paint = over(paint, casing, near_fade * within(diagonal, 2.0 * bar, diagonal_blur));
        paint = over(paint, color, near_fade * within(diagonal, bar, diagonal_blur));
    }
    // A gate's own frame may be as light as the rim, so a line of casing parts them, until the gate is only a speck.
    float outer = style <= RING ? blur * (1.0 - smoothstep(0.12, 0.25, blur)) : 0.0;
    // Rim and casing are each wide enough, at any distance, to fill a whole pixel. They meet sharply: a blend of
    // the two is a middle tone, which stands out from nothing.
    float rim = max(0.07, outer + 1.7 * blur), dash = entering || style <= RING ? 1.0 : step(0.35, fract(6.0 * (across.x + across.y)));
    paint = over(paint, casing, within(edge, rim + max(0.04, 1.7 * blur), blur));
    paint = over(paint, color, within(edge, rim, 0.5 * blur) * dash);
    paint = over(paint, casing, within(edge, outer, 0.5 * blur) * min(outer / blur, 1.0));
    pixel = vec4(paint.rgb / max(paint.a, 1e-4), paint.a * shown);
}
#endif
