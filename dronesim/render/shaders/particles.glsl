// Puffs that face the eye, and chips that tumble. dust.py describes the attributes.
#include "scene.glsl"

#ifdef VERTEX
#include "sunlight.glsl"
#include "lamplight.glsl"
uniform float clock;
in vec2 corner;
in vec4 birth, course, look, nature;
out vec2 across;
out float above_floor;
flat out vec4 color;
flat out float puff;

void main() {
    float age = clock - birth.w, spent = age / max(course.w, 1e-6), ground = nature.x, drag = nature.y, luck = nature.w;
    puff = float(nature.z < 1.0);
    // The closed form of a throw under gravity and linear drag.
    float coasted = (1.0 - exp(-drag * age)) / drag;
    vec3 point = birth.xyz + course.xyz * coasted;
    point.z -= mix(9.81, -0.3, puff) * (age - coasted) / drag;
    float size = look.w * (0.4 + luck), landed = step(point.z, ground) * (1.0 - puff);
    if (landed > 0.0) {
        // It stays where it came down: bisect for the moment.
        float early = 0.0, late = age;
        for (int n = 0; n < 12; n++) {
            age = 0.5 * (early + late);
            coasted = (1.0 - exp(-drag * age)) / drag;
            if (birth.z + course.z * coasted - 9.81 * (age - coasted) / drag > ground) early = age; else late = age;
        }
        point = vec3(birth.xy + course.xy * coasted, ground);
    }
    vec3 offset, light = sun_light * sunlight(sun_space(point + vec3(0.0, 0.0, 0.05)));
    float opacity = nature.z;
    if (puff > 0.0) {
        size *= 0.6 + 1.9 * spent;
        offset = normalize(screen_to_ray[0]) * corner.x + normalize(screen_to_ray[1]) * corner.y;
        light = 0.65 * light + sky_light;
        // It thins near the lens, so that it never blinds the pilot.
        opacity *= min(8.0 * spent, 1.0) * (1.0 - spent) * smoothstep(1.0, 3.5, distance(point, eye) / size);
    } else {
        float a = 97.0 * luck + 17.0 * age, b = 53.0 * luck + 11.0 * age * luck;
        vec3 along = vec3(cos(a) * cos(b), sin(a) * cos(b), sin(b)), side = vec3(-sin(a), cos(a), 0.0);
        size *= min(5.0 * (1.0 - spent), 1.0);
        offset = along * corner.x + side * corner.y * (0.22 + 0.14 * corner.x);
        point.z += 0.4 * size * landed;
        light = light * (0.3 + 0.7 * abs(dot(cross(along, side), to_sun))) + sky_light;
        opacity *= smoothstep(3.0, 8.0, distance(point, eye) / look.w);
    }
    point += size * offset;
    across = corner;
    above_floor = (point.z - ground) / max(size, 1e-6);
    color = vec4(lit(look.rgb, light + 0.8 * lamplight(lamp_space(point))), opacity);
    gl_Position = spent < 1.0 && course.w > 0.0 && opacity > 0.004 ? to_clip(point - eye) : vec4(2.0, 2.0, 2.0, 1.0);
}
#else
in vec2 across;
in float above_floor;
flat in vec4 color;
flat in float puff;
out vec4 pixel;

void main() {
    float core = max(1.0 - dot(across, across), 0.0);
    // A puff fades towards the ground, which would otherwise cut a line through it.
    pixel = vec4(color.rgb, color.a * mix(1.0, core * core * clamp(3.0 * above_floor, 0.0, 1.0), puff));
}
#endif
