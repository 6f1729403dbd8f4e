// A drone's shadow on one flat surface, worked out from its outline as the sun sees it. It softens with height.
#include "scene.glsl"
#include "sunlight.glsl"

#ifdef VERTEX
// One instance is a shadow.
in mat4 placement;
in mat4 rotors;  // Each one's position and radius.
in mat4 surface;  // Two axes with half its extent along each, its normal, and a point on it.
in vec2 corner;
out vec3 from_drone, sun_at;  // The first is in the drone's frame, like the ray to the sun.
out vec2 on_surface;
flat out vec3 ray;
flat out vec4 hubs[4];
flat out float softness;

const float SUN_RADIUS = 0.0047;  // Radians.
const float LIFT = 0.006;  // Clears the start pad.

float slant() {
    return max(dot(to_sun, surface[2].xyz), 0.05);
}

float drop() {
    return max(dot(placement[3].xyz - surface[3].xyz, surface[2].xyz), 0.0) / slant();
}

float penumbra() {
    return 0.03 * rotors[0].w + 2.0 * SUN_RADIUS * drop();
}

void main() {
    vec3 drone = placement[3].xyz, normal = surface[2].xyz;
    vec3 side = normalize(cross(normal, to_sun + vec3(1e-3, 2e-3, 0.0))), along = cross(side, normal) / slant();
    float reach = max(length(rotors[0].xyz), length(rotors[3].xyz)) + 1.2 * rotors[0].w + penumbra();
    vec3 point = drone - to_sun * drop() + reach * (corner.x * along + corner.y * side), inside = point - surface[3].xyz;
    from_drone = (point - drone) * mat3(placement);
    ray = to_sun * mat3(placement);
    for (int n = 0; n < 4; n++) hubs[n] = rotors[n];
    softness = penumbra();
    on_surface = vec2(dot(inside, surface[0].xyz) / surface[0].w, dot(inside, surface[1].xyz) / surface[1].w);
    sun_at = sun_space(point);
    gl_Position = to_clip(point - eye + normal * min(LIFT, 0.5 * dot(eye - point, normal)));
}
#else
in vec3 from_drone, sun_at;
in vec2 on_surface;
flat in vec3 ray;
flat in vec4 hubs[4];
flat in float softness;
out vec4 pixel;

// From the ray that leaves `point` along `ray` to the segment from `a` to `b`.
float gap(vec3 point, vec3 ray, vec3 a, vec3 b) {
    vec3 p = cross(point - a, ray), span = cross(b - a, ray);
    return length(p - span * clamp(dot(p, span) / max(dot(span, span), 1e-12), 0.0, 1.0));
}

// A bar thinner than the blur cannot hide the whole sun.
float bar(float away, float radius, float blur) {
    return (1.0 - smoothstep(radius - blur, radius + blur, away)) * min(2.0 * radius / blur, 1.0);
}

void main() {
    vec3 point = from_drone;
    float r = hubs[0].w, blur = softness + 0.5 * length(fwidth(from_drone));
    vec3 nose = vec3(0.55 * hubs[3].x, 0.0, -0.1 * r), deck = vec3(0.0, 0.0, hubs[0].z - 0.35 * r);
    float dark = bar(gap(point, ray, nose, nose * vec3(-1.0, 1.0, 1.0)), 0.36 * r, blur);
    for (int n = 0; n < 4; n++) {
        vec3 hub = hubs[n].xyz, foot = vec3(hub.xy, deck.z);
        vec3 crossing = point + ray * (hub.z - point.z) / (abs(ray.z) < 1e-3 ? 1e-3 : ray.z);
        dark = max(dark, bar(gap(point, ray, deck, foot), 0.11 * r, blur));
        dark = max(dark, bar(gap(point, ray, foot, hub), 0.22 * r, blur));
        dark = max(dark, 0.42 * bar(distance(crossing, hub), r, blur));
    }
    dark *= step(max(abs(on_surface.x), abs(on_surface.y)), 1.0);
    pixel = vec4(0.0, 0.01, 0.04, 1.3 * (1.0 - ground_shade.g) * dark * sunlight(sun_at));
}
#endif
