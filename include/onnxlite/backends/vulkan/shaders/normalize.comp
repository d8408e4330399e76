// Gives each row a mean of 0 and a variance of 1, or only a root mean square of 1, and then scales and shifts it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// A row is one of `groups`, and has `channels` stretches of `stretch` elements that share a scale and a bias.
#define MORE_PARAMETERS                                            \
    Divisor groups; Divisor stretch; uint channels; float epsilon; \
    bool has_scale; bool has_bias; bool has_mean; bool has_factor;
#include "float_lines.glsl"

layout(constant_id = 6) const bool IS_CENTRED = true;
layout(constant_id = 7) const bool IS_PER_COLUMN = true;

WORDS(2, readonly, scale);
WORDS(3, readonly, bias);
WORDS(4, writeonly, y);
layout(binding = 5) writeonly buffer Means { float means[]; };
layout(binding = 6) writeonly buffer Factors { float factors[]; };

float rough_mean(Share share, float count) {
    vec4 sum = vec4(0);
    FOR_EACH(i, share) {
        sum += floats_at(share, i);
    }
    return fold_line(SUM, share, sum).x / count;
}

// The mean of the distances from `centre`, and that of their squares.
vec2 moments_around(Share share, float centre, float count) {
    vec4 sum = vec4(0);
    vec4 squares = vec4(0);
    FOR_EACH(i, share) {
        const vec4 distance = floats_at(share, i) - centre;
        sum += distance;
        squares += distance * distance;
    }
    return fold_lanes(SUM, share, vec4(fold_vector(SUM, sum).x, fold_vector(SUM, squares).x, 0, 0)).xy / count;
}

#define FOR_CHANNEL(name) uintBitsToFloat(IS_PER_COLUMN ? LOAD(name, channel) : uvec4(name##_words[channel]))

void main() {
    const Share share = own_share();
    const float count = float(p.lines.size * WIDTH);
    const float centre = IS_CENTRED ? rough_mean(share, count) : 0;
    const vec2 moments = moments_around(share, centre, count);
    const float offset = IS_CENTRED ? moments.x : 0;
    const float variance = moments.y - offset * offset;
    const float factor = inversesqrt((variance < 0 ? 0 : variance) + p.epsilon);

    uint sample_number = share.line;
    const uint first_channel = take_coordinate(sample_number, p.groups) * p.channels;
    FOR_EACH(i, share) {
        const uint element = element_at(share, i);
        uint channel = i * WIDTH;
        if (!IS_PER_COLUMN) {
            take_coordinate(channel, p.stretch);
            channel += first_channel;
        }
        // The offset is what rounding has left of the mean, and adding it to the centre would lose it again.
        precise vec4 centred = LOAD_FLOATS(x, element) - centre - offset;
        vec4 value = centred * factor;
        if (p.has_scale) value *= FOR_CHANNEL(scale);
        if (p.has_bias) value += FOR_CHANNEL(bias);
        STORE_FLOATS(y, element, value);
    }
    if (writes_result(share)) {
        if (p.has_mean) means[share.line] = centre + offset;
        if (p.has_factor) factors[share.line] = factor;
    }
}
