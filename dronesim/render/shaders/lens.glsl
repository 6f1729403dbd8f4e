// The warp that lens.py describes, and a slight darkening of the corners.

#ifdef VERTEX
in vec2 corner;
out vec2 screen;

void main() {
    screen = corner;
    gl_Position = vec4(corner, 0.0, 1.0);
}
#else
uniform sampler2D picture;
uniform vec3 lens;  // Bend, aspect, and half the inverse of the magnification.
in vec2 screen;
out vec4 pixel;

void main() {
    vec2 square = screen * vec2(1.0, lens.y);
    vec3 color = textureLod(picture, 0.5 + screen * (lens.z / (1.0 - lens.x * dot(square, square))), 0.0).rgb;
    pixel = vec4(color * (1.0 - 0.06 * dot(screen, screen)), 1.0);
}
#endif
