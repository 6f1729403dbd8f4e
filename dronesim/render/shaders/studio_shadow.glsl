// The model's shadow on the turntable, painted once: how much of a wide lamp overhead each point can see.
#include "studio.glsl"

#ifdef VERTEX
#include "screen.glsl"
#else
uniform sampler2DShadow shadows;
in vec2 screen;
out vec4 pixel;

void main() {
    float seen = 0.0;
    for (int n = 0; n < 48; n++) {
        float out_by = (float(n) + 0.5) / 48.0, angle = 2.39996 * float(n);  // The golden angle.
        vec2 at = screen + 0.16 * out_by * vec2(cos(angle), sin(angle));
        seen += texture(shadows, vec3(0.5 + 0.5 * at, 1.0 - 0.001));
    }
    pixel = vec4(seen / 48.0);
}
#endif
