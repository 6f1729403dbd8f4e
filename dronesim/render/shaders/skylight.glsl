// The volume that skylight.py bakes, in cells of a metre about the origin.

uniform sampler3D skylight;

// The share of the sky that is open, and how surely the point is within a room.
vec2 sky_from(vec3 point) {
    return textureLod(skylight, point / vec3(textureSize(skylight, 0)) + vec3(0.5, 0.5, 0.0), 0.0).rg;
}

// What is left of the ambient light there. Indoors it has come off brick and dust, so it is warmer. Night spares more.
vec3 sky_share(float open) {
    vec3 darkest = mix(vec3(0.62), vec3(0.42, 0.36, 0.29), daylight * daylight);
    return mix(darkest, vec3(1.1), sqrt(open));
}

// A room darkens with distance. That is not physics: it is what sets a doorway off from the wall behind it.
float gloom(float open, float range) {
    return 1.0 - 0.36 * daylight * (1.0 - smoothstep(0.08, 0.4, open)) * range / (range + 9.0);
}
