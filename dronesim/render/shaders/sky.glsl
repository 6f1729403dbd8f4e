// The painted sky, on a dome behind everything else.
#include "scene.glsl"

#ifdef VERTEX
in vec3 ray;
out vec2 sky_at;
flat out float gain;

void main() {
    sky_at = 0.5 + ray.xy * (0.495 / (1.0 + max(ray.z, 0.0)));
    gain = exposure;
    gl_Position = to_clip(ray).xyww;
}
#else
uniform sampler2D sky;
in vec2 sky_at;
flat in float gain;
out vec4 pixel;

void main() {
    pixel = vec4(gain * texture(sky, sky_at).rgb, 1.0);
}
#endif
