// Pieces into a depth map.

#ifdef VERTEX
uniform mat4 projection;
in vec3 corner, half_x, half_y, half_z, centre;

void main() {
    gl_Position = projection * vec4(centre + mat3(half_x, half_y, half_z) * corner, 1.0);
}
#else
void main() {}
#endif
