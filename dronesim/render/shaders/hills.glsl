// The skyline.
#include "scene.glsl"

#ifdef VERTEX
in vec3 at, slope;
in float wood;
out vec4 light_wood;
out float range;

void main() {
    vec3 from_eye = vec3(at.xy, at.z * hill_height - eye.z);
    gl_Position = to_clip(from_eye);
    vec3 facing = normalize(slope * vec3(2.0, 2.0, 1.0));
    light_wood = vec4(ambient(facing) + sun_light * max(dot(facing, to_sun), 0.0), wood + 2.0 * at.z);
    range = length(from_eye);
}
#else
in vec4 light_wood;
in float range;
out vec4 pixel;

void main() {
    vec3 color = rough_color * mix(vec3(0.9, 0.95, 0.95), vec3(0.42, 0.66, 0.95), smoothstep(-0.1, 0.3, light_wood.a));
    // Air lit by the sky turns far hills blue before it turns them white.
    color = mix(lit(color, max(light_wood.rgb, 0.0)), 0.85 * zenith, clamp(range / visibility * 0.2 - 0.1, 0.0, 0.5));
    pixel = vec4(hazed(color, range), 1.0);
}
#endif
