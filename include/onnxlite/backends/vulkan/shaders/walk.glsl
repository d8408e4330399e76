// From an element of a result to its places in up to six operands, as `Walk` in walk.hpp describes them.
// Define MORE_PARAMETERS as the fields that follow the walk among the parameters.
#include "divisor.glsl"

layout(constant_id = 4) const uint RANK = 1;

struct Axis {
    Divisor divisor;
    uvec2 strides;
    uvec4 more_strides;
};

PARAMETERS {
    Axis axes[12];  // The innermost comes first.
    uint count;
    MORE_PARAMETERS
} p;

// For each axis in turn, starting with `rest` as the number of the element.
uint next_coordinate(inout uint rest, uint axis) {
    return axis + 1 < RANK ? take_coordinate(rest, p.axes[axis].divisor) : rest;
}

struct Places {
    uvec2 first;
    uvec4 more;
};

Places places_of(uint element) {
    Places places = Places(uvec2(0), uvec4(0));
    [[unroll]] for (uint axis = 0; axis < RANK; ++axis) {
        const uint coordinate = next_coordinate(element, axis);
        places.first += coordinate * p.axes[axis].strides;
        places.more += coordinate * p.axes[axis].more_strides;
    }
    return places;
}
