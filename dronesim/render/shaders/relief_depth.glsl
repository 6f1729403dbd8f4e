// Terrain into a depth map.

#ifdef VERTEX
uniform mat4 projection;
in vec3 at;

void main() {
    gl_Position = projection * vec4(at, 1.0);
}
#else
void main() {}
#endif
