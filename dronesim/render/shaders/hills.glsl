// The skyline.
#include "scene.glsl"

#ifdef VERTEX
in vec3 at, slope;
in float wood;
out vec3 field, forest;
out float wooded;

vec3 seen(vec3 color, float range) {
    // Air lit by the sky turns far hills blue before it turns them white.
    return exposure * mix(mix(color, 0.85 * zenith, clamp(range / visibility * 0.22 - 0.1, 0.0, 0.5)), horizon, 0.9 * haze(range));
}

void main() {
    vec3 from_eye = vec3(at.xy, at.z * hill_height - eye.z);
    gl_Position = to_clip(from_eye);
    vec3 facing = normalize(slope * vec3(2.0, 2.0, 1.0));
    vec3 color = lit(rough_color, ambient(facing) + sun_light * max(dot(facing, to_sun), 0.0));
    field = seen(color * 0.93, length(from_eye));
    forest = seen(color * vec3(0.4, 0.62, 0.85), length(from_eye));
    wooded = 3.0 * (wood + 2.0 * at.z);
}
#else
in vec3 field, forest;
in float wooded;
out vec4 pixel;

void main() {
    pixel = vec4(mix(field, forest, clamp(wooded, 0.0, 1.0)), 1.0);
}
#endif
