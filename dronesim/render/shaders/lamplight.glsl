// The volume that lamps.py bakes.

uniform sampler3D lamps;

vec3 lamp_space(vec3 point) {
    return (point - lamps_low) * lamps_scale;
}

vec3 lamplight(vec3 at) {
    vec3 root = textureLod(lamps, vec3(at.xy, sqrt(max(at.z, 0.0))), 0.0).rgb;
    return 4.0 * root * root;
}
