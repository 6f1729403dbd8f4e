// A soft ribbon along each glowing bar, turned to face the eye.
#include "scene.glsl"

#ifdef VERTEX
uniform float mirror;  // 0 for the halo itself; else the gloss of the floor that reflects it.
in vec3 corner, centre, to_end, paint;
in float width;
out vec2 across;
out vec3 color;

const float FLOOR = 0.025;  // Clears mats and painted lines.

void main() {
    bool mirrored = mirror > 0.0;
    vec3 flip = vec3(1.0, 1.0, mirrored ? -1.0 : 1.0), end = centre + corner.x * to_end;
    vec3 from_eye = end * flip - eye, along = to_end * flip;
    vec3 side = normalize(cross(along, from_eye) + 1e-7), onward = normalize(cross(from_eye, side));
    float thick = min(width, 0.5), radius = 0.5 * width + (mirrored ? 0.03 + 0.45 * thick + 0.05 * end.z : 0.05 + thick);
#ifndef FINE
    radius *= mirrored ? step(centre.z, 4.5) : 0.8;  // Faint, high bars are not worth their pixels.
#endif
    float range = length(from_eye), span = length(to_end);
    // The halos of short pieces in a row overlap, so each is the fainter.
    color = paint * min(0.25 + span / radius, 1.0) * (1.0 - haze(range));
    from_eye += radius * (corner.y * onward + corner.z * side);
    across = corner.yz;
    gl_Position = to_clip(from_eye);
    // Depth alone is changed: to the floor's for a reflection, and for a halo to just in front of its bar.
    float nearer = max(range / max(range - radius, 0.05), 1.0);
    if (mirrored) {
        float steepness = min(-from_eye.z / range, 1.0);
        color *= mirror * mix(0.85, 0.2, sqrt(max(steepness, 0.0))) / (1.0 + 0.22 * end.z) * step(2.0 * FLOOR, eye.z);
        nearer = -from_eye.z / max(eye.z - FLOOR, FLOOR);
    } else {
        color *= 0.42;
    }
    gl_Position.z = gl_Position.w + eye_to_clip[3].z * nearer;
}
#else
in vec2 across;
in vec3 color;
out vec4 pixel;

void main() {
    float core = max(1.0 - dot(across, across), 0.0);
    pixel = vec4(color * core * core, 0.0);
}
#endif
