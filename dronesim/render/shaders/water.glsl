// Level sheets of water that mirror the sky. Each is the ground's disc, squeezed into a rectangle.
#include "scene.glsl"

#ifdef VERTEX
in vec2 offset, heading, extent;
in vec3 centre, paint;
out vec3 from_eye;
flat out vec3 deep;

void main() {
    mat2 axes = mat2(heading, -heading.y, heading.x);
    vec2 point = centre.xy + axes * clamp((eye.xy + offset - centre.xy) * axes, -extent, extent);
    from_eye = vec3(point, centre.z) - eye;
    deep = lit(paint, sky_light + 0.6 * sun_light * to_sun.z);
    gl_Position = to_clip(from_eye);
}
#else
uniform sampler2D noise, sky;
in vec3 from_eye;
flat in vec3 deep;
out vec4 pixel;

void main() {
    vec2 point = eye.xy + from_eye.xy;
    vec2 tilt = texture(noise, (point * vec2(1.0, 1.7) + 0.35 * time) / 46.0).ar - 0.5;
#ifdef FINE
    tilt = 0.7 * (tilt + texture(noise, (mat2(0.8, 0.6, -0.6, 0.8) * point - 0.25 * time) / 19.0).ra - 0.5);
#endif
    float range = length(from_eye);
    vec3 ray = from_eye / range;
    ray = vec3(ray.xy + 0.25 * tilt, abs(abs(ray.z) + 0.05 + 0.3 * dot(tilt, ray.xy)));
    float grazing = max(1.0 - ray.z, 0.0), glitter = max(dot(normalize(ray), to_sun) * 40.0 - 39.0, 0.0);
#ifdef FINE
    vec3 mirrored = textureLod(sky, 0.5 + ray.xy * (0.495 / (length(ray) + ray.z)), 0.0).rgb;
#else
    vec3 mirrored = mix(horizon, zenith, 1.3 * ray.z / (ray.z + 0.3));
#endif
    vec3 color = mix(deep * (1.0 + 0.3 * tilt.y), mirrored, 0.1 + 0.62 * grazing * grazing * grazing * grazing);
    pixel = vec4(mix(color + 0.55 * glitter * glitter * sun_light, horizon, haze(range)), 1.0);
}
#endif
