// A ghost in one tint and in no light, so that it looks the same by day and by night. PART picks what is drawn.
#include "scene.glsl"
#define BODY 0
#define DISCS 1
#define GLOW 2

uniform vec4 tint;

#ifdef VERTEX
uniform mat4 placement;
#if PART == BODY
in vec3 corner, normal, paint;
in vec4 finish;
centroid out vec4 color;

void main() {
    vec3 from_eye = (placement * vec4(corner, 1.0)).xyz - eye, facing = mat3(placement) * normal;
    gl_Position = to_clip(from_eye);
    float rim = 1.0 - abs(dot(normalize(from_eye), facing));
    float shade = 0.85 + 0.18 * facing.z + 0.12 * dot(paint, vec3(1.0)) + 0.3 * finish.z;
    color = vec4(mix(tint.rgb * shade, vec3(1.0), 0.45 * rim * rim), tint.a * (0.8 + 0.2 * rim));
}
#else
in vec2 corner;
out vec2 disc;
#if PART == DISCS
uniform vec4 rotors[4];  // Position and radius.

void main() {
    vec4 rotor = rotors[gl_InstanceID];
    gl_Position = to_clip((placement * vec4(rotor.xyz + vec3(corner * rotor.w, 0.0), 1.0)).xyz - eye);
    disc = corner;
}
#else
uniform float radius;
uniform float nearer;  // The share of the way to the eye by which it stands in front of the body.

void main() {
    vec3 across = corner.x * normalize(screen_to_ray[0]) + corner.y * normalize(screen_to_ray[1]);
    gl_Position = to_clip((1.0 - nearer) * (placement[3].xyz - eye) + radius * across);
    disc = corner;
}
#endif
#endif

#else
out vec4 pixel;
#if PART == BODY
centroid in vec4 color;

void main() {
    pixel = color;
}
#else
in vec2 disc;

void main() {
    float reach = length(disc), inside = clamp((1.0 - reach) / (fwidth(reach) + 1e-4), 0.0, 1.0);
#if PART == DISCS
    pixel = vec4(tint.rgb, tint.a * inside * mix(0.4, 1.0, smoothstep(0.65, 0.88, reach)));
#else
    // The dark edge shows against the sky, and the bright core against the ground.
    float core = 1.0 - smoothstep(0.0, 0.45, reach), edge = smoothstep(0.55, 0.85, reach);
    pixel = vec4(mix(tint.rgb * (1.0 - 0.6 * edge), vec3(1.0), 0.5 * core), tint.a * inside * (1.0 - 0.55 * edge));
#endif
}
#endif
#endif
