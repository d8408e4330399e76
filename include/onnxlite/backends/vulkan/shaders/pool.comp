// The maximum or the average of a window that slides over channels-last images or volumes.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "divisor.glsl"
#include "extremes.glsl"
#include "words.glsl"

// In the order of `Pooling`.
const uint MAX = 0, AVERAGE = 1, AVERAGE_WITH_PADDING = 2;
layout(constant_id = 4) const uint KIND = MAX;

struct WindowAxis {
    Divisor outputs;
    Divisor dilation;
    int inputs;
    int kernel;
    int stride;
    int pad;
    int pad_after;
};

PARAMETERS {
    WindowAxis axes[3];  // The innermost comes first.
    Divisor channels;
    uint count;
} p;

WORDS(1, readonly, x);
WORDS(2, writeonly, y);

// How many taps of a window that begins at `start` lie before `limit`.
int taps_before(WindowAxis axis, int start, int limit) {
    uint taps = max(limit - start, 0) + axis.dilation.size - 1;
    take_coordinate(taps, axis.dilation);
    return min(int(taps), axis.kernel);
}

struct Taps {
    uint first;  // The position of the first that lies inside the image.
    uint inside;
    uint averaged;
};

Taps next_taps(inout uint rest, WindowAxis axis) {
    const int start = int(take_coordinate(rest, axis.outputs)) * axis.stride - axis.pad;
    const int skipped = taps_before(axis, start, 0);
    const int inside = taps_before(axis, start, axis.inputs) - skipped;
    const int averaged = KIND == AVERAGE_WITH_PADDING ? taps_before(axis, start, axis.inputs + axis.pad_after) : inside;
    return Taps(start + skipped * axis.dilation.size, inside, averaged);
}

void main() {
    const uint element = thread_number() * WIDTH;
    if (element >= p.count) {
        return;
    }
    uint image = element;
    const uint channel = take_coordinate(image, p.channels);
    const Taps columns = next_taps(image, p.axes[0]);
    const Taps rows = next_taps(image, p.axes[1]);
    const Taps planes = next_taps(image, p.axes[2]);

    vec4 total = vec4(KIND == MAX ? -INFINITY : 0);
    for (uint z = 0; z < planes.inside; ++z) {
        const uint plane = image * p.axes[2].inputs + planes.first + z * p.axes[2].dilation.size;
        for (uint y = 0; y < rows.inside; ++y) {
            const uint row = plane * p.axes[1].inputs + rows.first + y * p.axes[1].dilation.size;
            for (uint x = 0; x < columns.inside; ++x) {
                const uint pixel = row * p.axes[0].inputs + columns.first + x * p.axes[0].dilation.size;
                const vec4 value = LOAD_FLOATS(x, pixel * p.channels.size + channel);
                total = KIND == MAX ? greater_of(total, value) : total + value;
            }
        }
    }
    if (KIND != MAX) {
        total /= float(max(planes.averaged * rows.averaged * columns.averaged, 1));
    }
    STORE_FLOATS(y, element, total);
}
