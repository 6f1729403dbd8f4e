// The warp that lens.py describes, and a slight darkening of the corners.

#ifdef VERTEX
#include "screen.glsl"
#else
uniform sampler2D picture;
uniform vec3 lens;  // Bend, aspect, and half the inverse of the magnification.
in vec2 screen;
out vec4 pixel;

void main() {
    vec2 square = screen * vec2(1.0, lens.y);
    vec3 color = texture(picture, 0.5 + screen * (lens.z / (1.0 - lens.x * dot(square, square)))).rgb;
    pixel = vec4(color * (1.0 - 0.06 * dot(screen, screen)), 1.0);
}
#endif
