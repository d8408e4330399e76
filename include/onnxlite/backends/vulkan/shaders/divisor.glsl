// Division by a size, as a multiplication, since GPUs have no instruction for it. See `Divisor` in walk.hpp.

struct Divisor {
    uint size;
    uint multiplier;
    uint shift;
};

// Divides `rest`, which is below 2^31, and returns the remainder.
uint take_coordinate(inout uint rest, Divisor divisor) {
    uint high, low;
    umulExtended(rest, divisor.multiplier, high, low);
    const uint quotient = (high + rest) >> divisor.shift;
    const uint coordinate = rest - quotient * divisor.size;
    rest = quotient;
    return coordinate;
}
