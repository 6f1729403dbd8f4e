// Lays the picture over the viewport, pixel for pixel.

#ifdef VERTEX
#include "screen.glsl"
#else
uniform sampler2D picture;
uniform vec2 origin;
out vec4 pixel;

void main() {
    pixel = texelFetch(picture, ivec2(gl_FragCoord.xy - origin), 0);
}
#endif
