// The sky, sun and clouds, painted once for a map in stereographic projection, which is sharpest at the horizon.
#ifdef VERTEX
#include "screen.glsl"
#else
#include "scene.glsl"

uniform sampler2D noise;
in vec2 screen;
out vec4 pixel;

void main() {
    vec2 at = screen / 0.99;  // A margin keeps the filter off the opposite edge.
    vec3 along = vec3(2.0 * at, 1.0 - dot(at, at)) / (1.0 + dot(at, at)), sun_color = sqrt(sun_light);
    float up = max(along.z, 0.0), off_sun = 1.0 - dot(along, to_sun);
    vec3 color = mix(horizon, zenith, 1.3 * up / (up + 0.3));
    color = mix(color, sun_color, 0.45 * min(8.0 * up, 1.0) / (1.0 + 26.0 * off_sun));

    // A low sun warms the sky on its side, and leaves the other side the bluer.
    float low = 1.0 - smoothstep(0.15, 0.55, to_sun.z), band = min(14.0 * up, 1.0) / (1.0 + 30.0 * up * up);
    color = mix(color, sun_color * vec3(1.05, 1.05, 0.9) + 0.06, 0.7 * low * band / (1.0 + 5.0 * off_sun));
    color = mix(color, 0.55 * zenith + 0.45 * horizon.ggb, 0.3 * low * band * off_sun);

    bool night = sky_kind > 0.5;
    float star = fract(4375.85 * sin(dot(floor(gl_FragCoord.xy), vec2(0.129, 0.783)) + 40.0 * texture(noise, 3.0 * at).a));
    color += night ? 0.7 * smoothstep(0.9985, 1.0, star) * min(4.0 * up, 1.0) : 0.0;

    // A layer that curves down to the horizon. A cloud is bright where it thins towards the zenith and the sun.
    vec2 layer = along.xy / (up + 0.3) * 0.135, drift = vec2(0.31, 0.12);
    float wisps = texture(noise, mat2(0.22, 0.3, -0.1, 0.55) * layer).g + texture(noise, 0.4 * layer.yx).b - 1.0;
    color = mix(color, mix(horizon, sun_color, 0.5), 0.7 * clouds * smoothstep(0.0, 0.6, wisps) * smoothstep(0.02, 0.2, up));
    float density = texture(noise, layer + drift).b, billows = texture(noise, 4.3 * layer).b - 0.5;
    float above = texture(noise, 0.965 * layer + 0.004 * to_sun.xy + drift, 1.5).b;
    float depth = density + 0.16 * billows - mix(0.9, 0.2, clouds) - 0.25 / (1.0 + 90.0 * off_sun);  // The sun is out.
    float shaded = smoothstep(0.0, 1.0, 0.25 + 3.2 * (above - density) + 2.2 * depth - 0.7 * billows);
    vec3 cloud = mix(mix(sun_color, vec3(1.0), night ? 0.0 : 0.6 * sun_color.g), mix(horizon, zenith, 0.16) * 0.97, shaded);
    float cover = smoothstep(0.0, 0.06, depth) * smoothstep(0.01, 0.16, up);
    color = mix(color, cloud, 0.96 * cover);

    color = mix(color, night ? vec3(0.9, 0.93, 1.0) : sun_color + 0.1, min(0.0007 / (off_sun + 0.0003), 1.0) * (1.0 - 0.6 * cover));
    pixel = vec4(sky_kind > 1.5 ? horizon : color, 1.0);
}
#endif
