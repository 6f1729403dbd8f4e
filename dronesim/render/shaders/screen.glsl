// The vertex stage of a pass that covers its whole target.

in vec2 corner;
out vec2 screen;

void main() {
    screen = corner;
    gl_Position = vec4(corner, 0.0, 1.0);
}
