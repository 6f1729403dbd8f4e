// The fragment stage of a card from the leaf atlas. Its colours come lit and hazed.

uniform sampler2D leaves;
in vec2 leaf_at;
centroid in vec3 leaf_color;
flat in vec3 ink_color, air;  // The ink is that of wood or petals.
out vec4 pixel;

void main() {
    vec4 leaf = texture(leaves, leaf_at);
#ifdef FINE
    // Alpha sets how many of the pixel's samples are covered.
    float cover = clamp((leaf.a - 0.45) / max(fwidth(leaf.a), 0.02) + 0.5, 0.0, 1.0);
    if (cover <= 0.0) discard;
#else
    float cover = 1.0;
    if (leaf.a < 0.45) discard;
#endif
    // The lighter leaves are the yellower.
    vec3 tone = leaf.r * vec3(2.3, 2.0, 1.6) + vec3(-0.15, 0.0, 0.2);
    pixel = vec4(mix(leaf_color, ink_color, leaf.g + leaf.b) * tone + air, cover);
}
