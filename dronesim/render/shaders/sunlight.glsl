// The course's shadows: three cascades side by side in one texture. The inner one has a centre of its own.

uniform sampler2DShadow shadows;

vec3 sun_space(vec3 point) {
    return (world_to_sun * vec4(point, 1.0)).xyz;
}

// 1 in the sun and 0 in shadow. `reach` and `centre` are the World block's `cascade_reach` and `inner_centre`.
float sunlight(vec3 at, bool sharpest, vec3 reach, vec2 centre) {
    vec2 near = at.xy - centre;
    float out_by = 1.01 * max(abs(at.x), abs(at.y));
    bool inner = sharpest && 1.01 * max(abs(near.x), abs(near.y)) < reach.x;
    vec2 cascade = inner ? vec2(reach.x, 0.5)
                 : out_by < reach.y ? vec2(reach.y, 1.5) : vec2(reach.z, 2.5);
    vec2 square = (inner ? near : at.xy) * (0.5 / cascade.x) + vec2(cascade.y, 0.5);
    vec3 texel = vec3(square * vec2(1.0 / 3.0, 1.0), 0.5 + 0.5 * at.z);
#ifdef FINE
    vec3 a = vec3(0.8 / 3.0, 0.35, 0.0) * shadow_texel, b = vec3(-0.35 / 3.0, 0.8, 0.0) * shadow_texel;
    float share = 0.25 * (texture(shadows, texel + a) + texture(shadows, texel - a)
                        + texture(shadows, texel + b) + texture(shadows, texel - b));
#else
    float share = texture(shadows, texel);
#endif
    return inner || out_by < reach.z ? share : 1.0;
}

float sunlight(vec3 at, bool sharpest) {
    return sunlight(at, sharpest, cascade_reach, inner_centre);
}

float sunlight(vec3 at) {
    return sunlight(at, true);
}

// For a vertex shader: a point's texel in the sharpest cascade that holds all of a ball, so that no pixel has to choose.
vec3 cascade_texel(vec3 point, vec3 centre, float radius) {
    vec2 middle = sun_space(centre).xy, near = abs(middle - inner_centre) + radius, far = abs(middle) + radius;
    vec3 at = sun_space(point);
    bool inner = max(near.x, near.y) < cascade_reach.x;
    vec2 cascade = inner ? vec2(cascade_reach.x, 0.5)
                 : max(far.x, far.y) < cascade_reach.y ? vec2(cascade_reach.y, 1.5) : vec2(cascade_reach.z, 2.5);
    vec2 square = clamp((inner ? at.xy - inner_centre : at.xy) * 0.5 / cascade.x, -0.499, 0.499);
    return vec3((square + vec2(cascade.y, 0.5)) * vec2(1.0 / 3.0, 1.0), 0.5 + 0.5 * at.z);
}
