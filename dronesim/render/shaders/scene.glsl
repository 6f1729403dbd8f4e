// What every part of the scene shares. blocks.py fills both blocks.

layout(std140) uniform Camera {
    mat4 eye_to_clip;
    mat3 screen_to_ray;
    vec3 eye;
    float time;
    float exposure;  // What the camera multiplies the scene's colours by.
    float mirroring;  // 1 while the water's mirror is drawn, from an eye under it.
};

layout(std140) uniform World {
    vec3 to_sun;
    float daylight;
    vec3 sun_light;
    float sky_kind;  // 0 by day, 1 at night, 2 indoors.
    vec3 sky_light;
    float terrain_cell;
    vec3 bounce_light;
    float plan_scale;
    vec3 zenith;
    float clouds;
    vec3 horizon;
    float visibility;
    vec3 ground_color;
    float ground_material;
    vec3 rough_color;
    float ground_repeats;
    vec2 mown_half;
    float hill_height;
    float ground_wear;  // How blotchy it is, 0..1.
    vec3 ground_shade;  // What a shadow leaves of the ground's colour.
    float farmed;
    vec3 dirt_color;
    float water_level;
    vec3 rock_color;
    float rock_cosine;
    float rock_height, snow_height, slab;
    float skyline;  // The sine of the height at which land meets sky, as seen from the water.
    vec2 plan_centre;
    float red_over_green;  // Of the light on level ground.
    vec3 water_color;
    float derelict;
    vec3 lamps_low;
    vec3 lamps_scale;
    mat4 world_to_sun;
    vec3 cascade_reach;
    float shadow_texel;
    vec3 paving_area;
    vec2 inner_centre;
};

vec4 to_clip(vec3 from_eye) {
    return eye_to_clip * vec4(from_eye, 1.0);
}

vec3 ambient(vec3 normal) {
    return mix(bounce_light, sky_light, 0.5 + 0.5 * normal.z);
}

// Colours are kept as displayed. With a gamma of 2, lighting one is a product with the light's root.
vec3 lit(vec3 color, vec3 light) {
    return color * sqrt(light);
}

// The share of a colour that the horizon's replaces.
float haze(float range) {
    return range / (range + visibility);
}
