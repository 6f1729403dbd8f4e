// The stamps of ground_marks.py, drawn into a texture that is laid out as the painted ground is.
#include "scene.glsl"
#include "plan.glsl"

#ifdef VERTEX
in vec2 corner, centre, extent, edge;
in float heading;
in vec4 ink;
out vec2 screen;
flat out vec4 place, size, color;

void main() {
    place = vec4(centre, cos(heading), sin(heading));
    size = vec4(extent, edge);
    color = ink;
    // The plan stretches x and y each on its own, so the box around a stamp stays a box.
    vec2 reach = abs(place.zw) * extent.x + abs(place.wz) * extent.y + edge.y;
    screen = 2.0 * plan_texel(centre + corner * reach) - 1.0;
    gl_Position = vec4(screen, 0.0, 1.0);
}
#else
in vec2 screen;
flat in vec4 place, size, color;
out vec4 pixel;

void main() {
    vec2 beyond = abs((plan_point(screen) - place.xy) * mat2(place.zw, -place.w, place.z)) - size.xy + size.z;
    float within = clamp(1.0 - (length(max(beyond, 0.0)) - size.z) / size.w, 0.0, 1.0);
    pixel = color * within * within;
}
#endif
