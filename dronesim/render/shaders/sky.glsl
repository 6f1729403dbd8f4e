// The painted sky, behind everything else.
#include "scene.glsl"

#ifdef VERTEX
in vec2 corner;
out vec3 ray;

void main() {
    ray = screen_to_ray * vec3(corner, 1.0);
    gl_Position = vec4(corner, 1.0, 1.0);
}
#else
uniform sampler2D sky;
in vec3 ray;
out vec4 pixel;

void main() {
    pixel = texture(sky, 0.5 + ray.xy * (0.495 / (length(ray) + max(ray.z, 0.0))));
}
#endif
