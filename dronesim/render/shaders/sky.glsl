// The sky, sun and clouds, behind everything else.
#include "scene.glsl"

#ifdef VERTEX
in vec2 corner;
out vec3 ray;

void main() {
    ray = screen_to_ray * vec3(corner, 1.0);
    gl_Position = vec4(corner, 1.0, 1.0);
}
#else
uniform sampler2D noise;
in vec3 ray;
out vec4 pixel;

void main() {
    vec3 along = normalize(ray), sun_color = sqrt(sun_light);
    float up = max(along.z, 0.0), off_sun = 1.0 - dot(along, to_sun);
    vec3 color = mix(horizon, zenith, 1.3 * up / (up + 0.3));
    color = mix(color, sun_color, 0.4 / (1.0 + 22.0 * off_sun));

    // A layer that curves down to the horizon. A cloud is bright where it thins towards the zenith and the sun.
    vec2 layer = along.xy / (up + 0.22) * 0.105, drift = vec2(0.31, 0.12) + time * vec2(0.0005, 0.0002);
    float density = texture(noise, layer + drift).b;
    float above = texture(noise, 0.965 * layer + 0.004 * to_sun.xy + drift).b;
    float depth = density - mix(0.9, 0.2, clouds);
    float shaded = clamp(0.22 + 4.5 * (above - density) + 2.0 * depth, 0.0, 1.0);
    vec3 cloud = mix(mix(sun_color, vec3(1.0), 0.6 * sun_color.g), mix(horizon, zenith, 0.2) * 0.95, shaded);
    float cover = smoothstep(0.0, 0.075, depth) * smoothstep(0.01, 0.16, up);
    color = mix(color, cloud, 0.96 * cover);

    color = mix(color, sun_color + 0.1, min(0.0007 / (off_sun + 0.0003), 1.0) * (1.0 - 0.6 * cover));
    pixel = vec4(color, 1.0);
}
#endif
