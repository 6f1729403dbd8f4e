// The terrain's height, on the same triangles as course/terrain.py.

uniform sampler2D heights;

float ground_height(vec2 point) {
    float last = float(textureSize(heights, 0).x - 1);
    vec2 at = clamp(point / terrain_cell + 0.5 * last, 0.0, last), cell = min(floor(at), last - 1.0), share = at - cell;
    ivec2 corner = ivec2(cell);
    float first = texelFetch(heights, corner, 0).r, opposite = texelFetch(heights, corner + 1, 0).r;
    float middle = texelFetch(heights, corner + (share.x > share.y ? ivec2(1, 0) : ivec2(0, 1)), 0).r;
    return first + max(share.x, share.y) * (middle - first) + min(share.x, share.y) * (opposite - middle);
}
