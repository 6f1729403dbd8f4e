// What the showroom's passes share. Lengths are in radii of the turntable, from the middle of its top.

uniform vec3 eye;  // In the turntable's frame.
uniform mat3 axes;  // Forward, left and up, likewise.
uniform vec4 framing;  // From tangents to the screen: scale and shift.

const vec3 AMBER = vec3(1.0, 0.72, 0.14);
const float CEILING = 4.0;  // No model is taller.

vec4 to_clip(vec3 point) {
    vec3 seen = (point - eye) * axes;
    return vec4(vec2(-seen.y, seen.z) * framing.xy + framing.zw * seen.x, seen.x - 1.0, seen.x);
}
