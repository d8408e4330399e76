// Applies an `Epilogue`. Include it after a block of parameters `p` that has `vec4 epilogue[3]`.
// The driver drops the operations that a pipeline does not have.
const uint NO_STEP = 255;

layout(constant_id = 100) const uint STEP_0 = NO_STEP;
layout(constant_id = 101) const uint STEP_1 = NO_STEP;
layout(constant_id = 102) const uint STEP_2 = NO_STEP;
layout(constant_id = 103) const uint STEP_3 = NO_STEP;
layout(constant_id = 104) const uint STEP_4 = NO_STEP;
layout(constant_id = 105) const uint STEP_5 = NO_STEP;

#define HAS_STEP(op) (STEP_0 == op || STEP_1 == op || STEP_2 == op || STEP_3 == op || STEP_4 == op || STEP_5 == op)

// As a global constant, glslang 12 writes broken code for it.
#define USES_RESIDUAL (HAS_STEP(ADD_RESIDUAL) || HAS_STEP(MUL_RESIDUAL))

#include "steps.glsl"

// `residual` may be anything unless USES_RESIDUAL.
vec4 apply_epilogue(vec4 x, vec4 residual) {
    if (STEP_0 != NO_STEP) x = apply_step(STEP_0, p.epilogue[0].xy, x, residual);
    if (STEP_1 != NO_STEP) x = apply_step(STEP_1, p.epilogue[0].zw, x, residual);
    if (STEP_2 != NO_STEP) x = apply_step(STEP_2, p.epilogue[1].xy, x, residual);
    if (STEP_3 != NO_STEP) x = apply_step(STEP_3, p.epilogue[1].zw, x, residual);
    if (STEP_4 != NO_STEP) x = apply_step(STEP_4, p.epilogue[2].xy, x, residual);
    if (STEP_5 != NO_STEP) x = apply_step(STEP_5, p.epilogue[2].zw, x, residual);
    return x;
}
