// Four propellers, each painted on a square and smeared over the angle it sweeps in one exposure.
#include "scene.glsl"

#ifdef VERTEX
#include "sunlight.glsl"
#include "lamplight.glsl"
uniform mat4 placement;
uniform vec4 rotors[4];  // Position and radius.
uniform vec3 spins[4];  // Angle, smear and sense. One with no sense is left out.
uniform vec3 colors[4];
in vec2 corner;
out vec2 disc;
flat out vec3 color, spin;

void main() {
    vec4 rotor = rotors[gl_InstanceID];
    gl_Position = to_clip((placement * vec4(rotor.xyz + vec3(corner * rotor.w * abs(spins[gl_InstanceID].z), 0.0), 1.0)).xyz - eye);
    float sun = sunlight(sun_space(placement[3].xyz)) * (0.3 + 0.5 * abs(dot(placement[2].xyz, to_sun)));
    color = lit(colors[gl_InstanceID], sky_light + sun * sun_light + lamplight(lamp_space(placement[3].xyz)));
    disc = corner;
    spin = spins[gl_InstanceID];
}
#else
in vec2 disc;
flat in vec3 color, spin;
out vec4 pixel;

uniform vec2 blades;  // The angle between them, and their mean chord in radii.
#define GAP blades.x

// How much blade lies between angle 0 and this one.
float covered(float angle, float width) {
    return floor(angle / GAP) * width + min(mod(angle, GAP), width);
}

void main() {
    float radius = max(length(disc), 0.02), blur = fwidth(radius) + 1e-4;
    float chord = (0.13 + 0.36 * radius) * sqrt(max(1.0 - radius * radius * radius, 0.0)) * 4.2 * blades.y;
    float width = min(chord / radius, GAP), smear = clamp(spin.y, blur / radius, 0.8 * GAP);
    float angle = spin.z * (atan(disc.y, disc.x + 1e-6) - spin.x) + 0.5 * width + 0.25 * radius;
    float blade = (covered(angle + 0.5 * smear, width) - covered(angle - 0.5 * smear, width)) / smear;
    float ring = 0.3 * smoothstep(0.86, 0.95, radius) * min(spin.y, 1.0);
    float alpha = min(1.5 * blade + ring, 0.95) * clamp((1.0 - radius) / blur, 0.0, 1.0);
    pixel = vec4(color * (0.85 + 0.25 * radius), alpha);
}
#endif
