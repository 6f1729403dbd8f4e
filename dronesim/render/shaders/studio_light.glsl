// Soft boxes that move with the camera: a key, a cool fill, an amber rim and one behind.

uniform vec2 marking;  // How strongly the part is picked out, and its opacity.

float soft_box(vec3 ray, vec3 towards, float size, float blur) {
    return smoothstep(size - blur, size + 0.3 * blur, dot(ray, towards));
}

vec3 displayed(vec3 light) {
    return sqrt(light * 1.25 / (1.0 + 0.35 * light));
}

// The colour under another part, and in the open. `finish` is gloss, metal, glow and weave.
void shade(vec3 point, vec3 normal, vec3 paint, vec4 finish, out vec3 covered, out vec3 uncovered) {
    vec3 color = paint * paint, ray = normalize(point - eye), mirrored = reflect(ray, normal);
    vec3 left = axes[1], ahead = vec3(left.y, -left.x, 0.0), up = vec3(0.0, 0.0, 1.0);
    vec3 key = 0.55 * left - 0.45 * ahead + 0.7 * up, rim = -0.62 * left + 0.66 * ahead + 0.42 * up;
    vec3 fill = -0.75 * left - 0.62 * ahead + 0.2 * up, behind = 0.6 * left + 0.72 * ahead + 0.35 * up;
    float grazing = 1.0 - abs(dot(ray, normal)), edge = grazing * grazing * grazing, blur = mix(0.6, 0.1, finish.x);
    vec3 mirror = mix(vec3(finish.x * (0.06 + 0.3 * edge)), 0.55 * color + 0.03 + 0.1 * edge, finish.y);
    vec3 diffuse = color * (1.0 - 0.5 * finish.y);

    vec3 overhead = diffuse * (vec3(0.95, 0.9, 0.82) * max(dot(normal, key), 0.0)
                             + 0.3 * AMBER * max(dot(normal, rim), 0.0))
                  + mirror * (vec3(2.6, 2.5, 2.4) * soft_box(mirrored, key, 0.9, blur)
                            + vec3(2.4, 1.7, 0.8) * soft_box(mirrored, rim, 0.93, blur)
                            + vec3(0.7, 0.8, 1.0) * soft_box(mirrored, behind, 0.9, blur));
    vec3 around = diffuse * (vec3(0.15, 0.17, 0.22) * (1.0 + 0.5 * normal.z)
                           + vec3(0.2, 0.25, 0.34) * max(dot(normal, fill), 0.0))
                + mirror * (vec3(0.1, 0.12, 0.16) * (1.0 + mirrored.z)
                          + vec3(1.0, 1.25, 1.7) * soft_box(mirrored, fill, 0.88, blur))
                + color * finish.z + AMBER * AMBER * marking.x * (0.06 + 0.7 * grazing * grazing);
    // An upright face is at the edge of its own shadow, and would be striped by it.
    float shaded = 0.75 * smoothstep(0.1, 0.6, normal.z);
    covered = displayed(around + (1.0 - shaded) * overhead);
    uncovered = displayed(around + overhead);
}
