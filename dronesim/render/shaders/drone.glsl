// A drone's model in the course's light, worked out per vertex.
#include "scene.glsl"

#ifdef VERTEX
#include "sunlight.glsl"
#include "lamplight.glsl"
uniform mat4 placement;
in vec3 corner, normal, paint;
in vec4 finish;  // Gloss, metal, glow and weave.
centroid out vec3 color;

void main() {
    vec3 from_eye = (placement * vec4(corner, 1.0)).xyz - eye, facing = mat3(placement) * normal;
    gl_Position = to_clip(from_eye);
    float range = length(from_eye), sun = sunlight(sun_space(placement[3].xyz));
    vec3 mirrored = reflect(from_eye / range, facing);
    float grazing = 1.0 - abs(dot(mirrored, facing));
    float glint = sun * 0.5 * pow(max(dot(mirrored, to_sun), 0.0), 12.0) + 0.18 * grazing * grazing * grazing;
    vec3 light = ambient(mix(facing, mirrored, finish.y)) + sun * sun_light * max(dot(facing, to_sun), 0.0);
    light += (0.66 + 0.34 * facing.z) * lamplight(lamp_space(placement[3].xyz));
    color = mix(lit(paint, light), horizon, finish.x * glint);
    color = exposure * mix(mix(color, paint + 0.15, finish.z), horizon, haze(range));
}
#else
centroid in vec3 color;
out vec4 pixel;

void main() {
    pixel = vec4(color, 1.0);
}
#endif
