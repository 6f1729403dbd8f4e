// Pictures that lie on a derelict map's walls and floors, lit as weathered.glsl lights what is behind them.
#include "scene.glsl"
#include "sunlight.glsl"

#ifdef VERTEX
#include "lamplight.glsl"
#include "skylight.glsl"
const float SMALLEST = 0.033;  // The angle under which one is left out. It fades from twice that.
in vec2 corner;
in vec3 centre, half_right, half_up;
in float layer;
out vec3 picture_at, shaded, sunny, sun_at;
flat out vec4 air;  // What the haze adds, and the opacity.

void main() {
    vec3 point = centre + corner.x * half_right + corner.y * half_up, facing = normalize(cross(half_right, half_up));
    float range = distance(centre, eye), radius = length(half_right + half_up), hazy = haze(range);
    air = vec4(exposure * hazy * horizon, min(radius / (range * SMALLEST) - 1.0, 1.0));
    // It is drawn nearer along the line of sight, so that it wins against its wall at any distance.
    gl_Position = to_clip((point + 0.008 * facing - eye) * (1.0 - 2e-3 - 1e-5 * range));
    gl_Position = air.a > 0.0 && dot(eye - centre, facing) > 0.0 ? gl_Position : vec4(2.0, 2.0, 2.0, 1.0);
    picture_at = vec3(0.5 + vec2(0.5, -0.5) * corner, layer);
    float sky = sky_from(mix(point, centre, 0.2) + 0.9 * facing).r, shown = exposure * (1.0 - hazy) * gloom(sky, range);
    vec3 light = ambient(facing) * sky_share(sky) + 0.66 * lamplight(lamp_space(point));
    shaded = shown * sqrt(light);
    sunny = shown * sqrt(light + sun_light * max(dot(facing, to_sun), 0.0));
    sun_at = cascade_texel(point, centre, radius);
}
#else
uniform sampler2DArray decals;
in vec3 picture_at, shaded, sunny, sun_at;
flat in vec4 air;
out vec4 pixel;

void main() {
    vec4 paint = texture(decals, picture_at);
    pixel = vec4(paint.rgb / max(paint.a, 0.004) * mix(shaded, sunny, texture(shadows, sun_at)) + air.rgb, paint.a * air.a);
}
#endif
