// A patch of blades that repeats across the ground; only the copy of each tuft nearest the eye is drawn.
#include "scene.glsl"

#ifdef VERTEX
#include "sunlight.glsl"
#include "plan.glsl"
#include "heights.glsl"
uniform sampler2D ground;
uniform sampler2DShadow paving;
in vec2 root;
in vec3 reach;
centroid out vec3 color;

void main() {
    vec2 offset = (fract(root - eye.xy / (2.0 * REACH)) - 0.5) * 2.0 * REACH, point = eye.xy + offset;
    float height = ground_height(point), range = length(vec3(offset, eye.z - height));
    float bare = texture(paving, vec3(0.5 + 0.5 * (point - paving_area.xy) * paving_area.z, 0.99));
    // Blades shrink away at the rim of the patch, and around a lens that lies among them.
    float grown = (1.0 - smoothstep(0.5 * REACH, REACH, range)) * smoothstep(0.12, 0.5, range) * step(0.99, bare);
    vec4 turf = textureLod(ground, plan_texel(point), 0.0);  // Alpha is how tall it grows.
    vec3 blade = reach * grown * 2.5 * turf.a;
    blade.xy += 0.16 * blade.z * sin(2.3 * time + 1.7 * point.x + 1.1 * point.y);
    gl_Position = to_clip(vec3(offset, height - eye.z) + blade);

    color = exposure * turf.rgb * (0.7 + reach.z * vec3(11.0, 8.5, 6.0));
    color *= mix(ground_shade, vec3(1.0), sunlight(sun_space(vec3(point, height))));
}
#else
centroid in vec3 color;
out vec4 pixel;

void main() {
    pixel = vec4(color, 1.0);
}
#endif
