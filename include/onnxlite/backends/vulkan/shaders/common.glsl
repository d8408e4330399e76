// What every shader starts with. Its own specialisation constants count from 3, and its storage buffers from 1.
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;

#define PARAMETERS layout(std140, binding = 0) uniform Parameters

// For workgroups that `StepPlanner::groups` has counted.
uint group_number() {
    return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

// The same for a thread, if a workgroup is one row of them.
uint thread_number() {
    return group_number() * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
}

#define INFINITY uintBitsToFloat(0x7F800000u)
