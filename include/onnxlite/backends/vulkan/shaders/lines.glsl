// Shares the lines along the middle axis of [outer, length, inner] among threads, as `Lines` in reduce/lines.hpp says.
// Define MORE_PARAMETERS as the fields that follow, and VALUE as the type that `combine` works on.
#include "divisor.glsl"
#include "words.glsl"

// A vector holds an element of each of four lines, and not four elements of one.
layout(constant_id = 4) const bool IS_ACROSS = false;

// Several threads, its lanes, share a line.
layout(constant_id = 5) const bool HAS_LANES = false;

// Sizes count units of WIDTH elements.
struct Lines {
    Divisor inner;
    Divisor parts;  // A long line is cut into parts, each of which is then a line.
    uint count;
    uint size;
    uint part_size;
    uint column_bits;  // Neighbouring threads take 2^column_bits neighbouring lines, and then comes the next lane.
    uint lane_bits;
};

PARAMETERS {
    Lines lines;
    MORE_PARAMETERS
} p;

struct Share {
    uint line;
    uint lane;
    uint begin;
    uint end;
    uint start;  // The element at which the uncut line starts.
};

// A thread that has no line gets an empty share, since it must still reach the barriers.
Share own_share() {
    const uint thread = thread_number();
    const uint column_bits = p.lines.column_bits;
    const uint column = thread & (1 << column_bits) - 1;
    const uint lane = HAS_LANES ? thread >> column_bits & (1 << p.lines.lane_bits) - 1 : 0;
    const uint line = HAS_LANES ? thread >> column_bits >> p.lines.lane_bits << column_bits | column : thread;
    uint outer = line;
    const uint across = take_coordinate(outer, p.lines.inner);
    const uint first = take_coordinate(outer, p.lines.parts) * p.lines.part_size;
    const uint end = line < p.lines.count ? min(first + p.lines.part_size, p.lines.size) : 0;
    return Share(line, lane, first + lane, end, (outer * p.lines.size * p.lines.inner.size + across) * WIDTH);
}

#define FOR_EACH(i, share) for (uint i = share.begin; i < share.end; i += 1 << p.lines.lane_bits)

uint element_at(Share share, uint position) {
    return share.start + position * p.lines.inner.size * WIDTH;
}

bool writes_result(Share share) {
    return share.lane == 0 && share.line < p.lines.count;
}

VALUE combine(uint op, VALUE a, VALUE b);

shared VALUE lane_values[gl_WorkGroupSize.x];

// Every lane gets the result, which is folded in the same order in each run. All threads must call it.
VALUE fold_lanes(uint op, Share share, VALUE value) {
    if (HAS_LANES) {
        const uint own = gl_LocalInvocationID.x;
        lane_values[own] = value;
        barrier();
        for (uint apart = 1 << p.lines.lane_bits >> 1; apart > 0; apart /= 2) {
            if (share.lane < apart) {
                value = combine(op, value, lane_values[own + (apart << p.lines.column_bits)]);
                lane_values[own] = value;
            }
            barrier();
        }
        value = lane_values[own - (share.lane << p.lines.column_bits)];
        barrier();
    }
    return value;
}
