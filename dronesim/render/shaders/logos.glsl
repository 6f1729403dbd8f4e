// A club's logo, lit as the banner behind it is.
#include "scene.glsl"
#include "sunlight.glsl"

#ifdef VERTEX
#include "lamplight.glsl"
in vec2 corner;
in vec3 centre, half_right, half_up;
out vec2 picture_at;
out vec3 shaded, sunny, sun_at;
flat out vec3 air;  // What the haze adds.

void main() {
    vec3 point = centre + corner.x * half_right + corner.y * half_up, facing = normalize(cross(half_right, half_up));
    float range = distance(centre, eye), hazy = haze(range), shown = exposure * (1.0 - hazy);
    air = exposure * hazy * horizon;
    // It is drawn nearer along the line of sight, so that it wins against its banner at any distance.
    gl_Position = to_clip((point - eye) * (1.0 - 2e-5 * range));
    gl_Position = dot(eye - centre, facing) > 0.0 ? gl_Position : vec4(2.0, 2.0, 2.0, 1.0);
    picture_at = 0.5 + vec2(0.5, -0.5) * corner;
    vec3 light = ambient(facing) + GLOW * daylight + 0.66 * lamplight(lamp_space(point + 0.3 * facing));
    shaded = shown * sqrt(light);
    sunny = shown * sqrt(light + sun_light * max(dot(facing, to_sun), 0.0) * (1.0 - GLOW));
    sun_at = cascade_texel(point + 0.05 * facing, centre, length(half_right + half_up));
}
#else
uniform sampler2D logo;
in vec2 picture_at;
in vec3 shaded, sunny, sun_at;
flat in vec3 air;
out vec4 pixel;

void main() {
    pixel = vec4(texture(logo, picture_at, -0.5).rgb * mix(shaded, sunny, texture(shadows, sun_at)) + air, 1.0);
}
#endif
