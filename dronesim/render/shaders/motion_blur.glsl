// Smears each pixel along the way that it moved across the picture while the shutter was open.
#include "scene.glsl"

#ifdef VERTEX
#include "screen.glsl"
#else
uniform sampler2D picture, scene_depth;
uniform mat3 turned;  // Takes a direction to the one that now shows where it showed at the last frame.
uniform vec3 moved;  // The eye, since then.
uniform float shutter;  // In frames.
uniform vec4 subject;  // From the eye, and its radius: the drone that the camera follows, which stays sharp.
in vec2 screen;
out vec4 pixel;

const int TAPS = 8;
const float LONGEST = 0.09;  // In half-widths.

float off_subject(vec2 at) {
    vec3 way = normalize(screen_to_ray * vec3(at, 1.0));
    float miss = length(subject.xyz - way * max(dot(way, subject.xyz), 0.0));
    return smoothstep(0.9, 1.3, miss / subject.w);
}

void main() {
    float nearness = (1.0 - texture(scene_depth, 0.5 + 0.5 * screen).r) / NEAR;
    vec4 before = to_clip(turned * (screen_to_ray * vec3(screen, 1.0) + moved * nearness));
    vec2 streak = (screen - before.xy / max(before.w, 0.1)) * shutter * off_subject(screen);
    streak *= min(1.0, LONGEST / (length(streak) + 1e-6));
    // Staggering the taps between neighbours turns ghost copies into grain.
    float stagger = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));
    vec4 sum = vec4(texture(picture, 0.5 + 0.5 * screen).rgb, 1.0) * 0.01;
    for (int n = 0; n < TAPS; n++) {
        vec2 at = screen + streak * ((float(n) + stagger) / float(TAPS) - 0.5);
        sum += vec4(texture(picture, 0.5 + 0.5 * at).rgb, 1.0) * off_subject(at);
    }
    pixel = vec4(sum.rgb / sum.a, 1.0);
}
#endif
