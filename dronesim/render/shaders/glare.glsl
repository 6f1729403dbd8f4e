// The sun's glare in the lens: a veil with rays around it, and faint ghosts across the picture.
#include "scene.glsl"

#ifdef VERTEX
#include "sunlight.glsl"
in vec2 corner;
in vec2 ghost;  // Its place on the line from the middle of the picture to the sun, and its radius in half-widths.
in vec3 tint;
out vec2 across;
flat out vec4 color;  // The last is 1 for the veil.

// The share of the sun that the lens sees, over a span wide enough that one leaf does not make it flicker.
float unhidden() {
    vec3 at = sun_space(eye);
    float share = 0.0;
    for (int n = 0; n < 12; n++) {
        share += sunlight(at + vec3(0.09 * sqrt(float(n)) * vec2(cos(2.4 * float(n)), sin(2.4 * float(n))), 0.0));
    }
    return smoothstep(0.25, 1.0, share / 12.0);
}

void main() {
    vec4 sun = to_clip(to_sun);
    vec2 place = sun.xy / max(sun.w, 1e-4);
    float strength = unhidden() * (1.0 - clouds * clouds) * (1.0 - smoothstep(0.85, 1.25, max(abs(place.x), abs(place.y))));
    color = vec4(tint * sqrt(sun_light) * strength, ghost.x == 1.0);
    across = corner;
    vec2 radius = ghost.y * vec2(1.0, length(screen_to_ray[0]) / length(screen_to_ray[1]));
    gl_Position = vec4(strength > 0.0 ? place * ghost.x + corner * radius : vec2(2.0), 0.0, 1.0);
}
#else
in vec2 across;
flat in vec4 color;
out vec4 pixel;

void main() {
    float square = dot(across, across) + 1e-6, fade = max(1.0 - square, 0.0);
    float cosine = across.x * inversesqrt(square), rays = cosine * (4.0 * cosine * cosine - 3.0);  // Of three times the angle.
    rays *= rays;
    rays *= rays;
    rays *= rays;
    float veil = fade * fade * (0.22 + (0.75 + 0.5 * rays * rays) / (1.0 + 34.0 * square));
    pixel = vec4(min(color.rgb * mix(min(4.0 * fade, 1.0), veil, color.a), 1.0), 0.0);
}
#endif
