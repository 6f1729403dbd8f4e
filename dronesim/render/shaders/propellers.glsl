// Four propellers, each painted on a square and smeared over the angle it sweeps in one exposure.
#include "scene.glsl"

#ifdef VERTEX
#include "sunlight.glsl"
#include "lamplight.glsl"
// One instance is a drone.
in mat4 placement;
in mat4 rotors;  // Each one's position and radius.
in mat4 paints;  // Their reds, greens and blues; then the angle between blades, and their mean chord in radii.
in vec4 angles, smears;  // A smear has the sign of the rotor's sense. One with none is left out.
in vec2 corner;
out vec2 disc;
flat out vec3 color, spin;
flat out vec2 blades;

void main() {
    int n = gl_VertexID / 6;
    vec4 rotor = rotors[n];
    spin = vec3(angles[n], abs(smears[n]), sign(smears[n]));
    gl_Position = to_clip((placement * vec4(rotor.xyz + vec3(corner * rotor.w * abs(spin.z), 0.0), 1.0)).xyz - eye);
    float sun = sunlight(sun_space(placement[3].xyz)) * (0.3 + 0.5 * abs(dot(placement[2].xyz, to_sun)));
    vec3 paint = vec3(paints[0][n], paints[1][n], paints[2][n]);
    color = lit(paint, sky_light + sun * sun_light + lamplight(lamp_space(placement[3].xyz)));
    disc = corner;
    blades = paints[3].xy;
}
#else
in vec2 disc;
flat in vec3 color, spin;  // The spin is the angle, the smear and the sense.
flat in vec2 blades;
out vec4 pixel;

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
