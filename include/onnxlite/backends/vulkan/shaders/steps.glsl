// The steps of ops/loops/epilogue.hpp. First define HAS_STEP(op), from constants: whether the pipeline has that step.
#include "functions.glsl"

// In the order of `EpilogueOp`.
const uint AFFINE = 0, CLAMP = 1, ADD_RESIDUAL = 2, MUL_RESIDUAL = 3, LEAKY_RELU = 4, HARD_SIGMOID = 5, HARD_SWISH = 6,
           SIGMOID = 7, SILU = 8, TANH = 9, GELU = 10, GELU_TANH = 11, EXP = 12, LOG = 13, ERF = 14, SQRT = 15,
           SQUARE = 16, ABS = 17, RECIPROCAL = 18, DIVIDE = 19, ELU = 20, SOFTPLUS = 21, MISH = 22;

// Each test starts with a constant of the pipeline, so the driver drops the other operations before it inlines this.
#define IS(wanted) (HAS_STEP(wanted) && op == wanted)

vec4 apply_step(uint op, vec2 numbers, vec4 x, vec4 residual) {
    const float a = numbers.x;
    const float b = numbers.y;
    if (IS(AFFINE)) x = a * x + b;
    if (IS(CLAMP)) x = clamp_keeping_nan(x, a, b);
    if (IS(ADD_RESIDUAL)) x += residual;
    if (IS(MUL_RESIDUAL)) x *= residual;
    if (IS(LEAKY_RELU)) x = mix(x, a * x, lessThan(x, vec4(0)));
    if (IS(HARD_SIGMOID)) x = clamp_keeping_nan(a * x + b, 0, 1);
    if (IS(HARD_SWISH)) x *= clamp_keeping_nan(a * x + b, 0, 1);
    if (IS(SIGMOID)) x = sigmoid(x);
    if (IS(SILU)) x *= sigmoid(a * x);
    if (IS(TANH)) x = hyperbolic_tangent(x);
    if (IS(GELU)) x = gelu(x);
    if (IS(GELU_TANH)) x *= sigmoid(x * (1.595769122 + 0.071354816 * x * x));
    if (IS(EXP)) x = exp(x);
    if (IS(LOG)) x = logarithm(x);
    if (IS(ERF)) x = error_function(x);
    if (IS(SQRT)) x = sqrt(x);
    if (IS(SQUARE)) x *= x;
    if (IS(ABS)) x = abs(x);
    if (IS(RECIPROCAL)) x = 1 / x;
    if (IS(DIVIDE)) x = divide(x, vec4(a));
    if (IS(ELU)) x = mix(x, a * exp_minus_one(b * x), lessThan(x, vec4(0)));
    if (IS(SOFTPLUS)) x = softplus(x);
    if (IS(MISH)) x *= hyperbolic_tangent(softplus(x));
    return x;
}
