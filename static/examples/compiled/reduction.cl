// Adds up 1,024 numbers in two kernels, and prints the sums as it goes.
// Ask who wrote `result[0]`, and follow the answers back from the second kernel into the first.

#define GROUP 128
typedef unsigned int uint;

// What OpenCL's library would define, so that this compiles with clang alone.
int printf(constant const char *format, ...);
#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()
#define get_group_id(axis) __builtin_amdgcn_workgroup_id_x()

static inline __attribute__((always_inline)) void synchronize(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Each workgroup adds up its own share, by halving it until one number is left.
kernel void partial_sums(global const float *values, global float *sums) {
  local float work[GROUP];
  uint id = get_local_id(0);
  uint group = get_group_id(0);
  work[id] = values[group * GROUP + id];
  for (uint distance = GROUP / 2; distance > 0; distance /= 2) {
    synchronize();
    if (id < distance)
      work[id] += work[id + distance];
  }
  if (id == 0) {
    float sum = work[0];
    sums[group] = sum;
    printf("workgroup %u: %.1f\n", group, sum);
  }
}

// One work-item adds up what the workgroups left.
kernel void total(global const float *sums, global float *result, uint count) {
  float sum = 0;
  for (uint i = 0; i < count; i++)
    sum += sums[i];
  result[0] = sum;
  printf("total: %.1f\n", sum);
}

// The compiler turns printf into a call of this, and stores the arguments in the room that it reserves. The buffer's
// address is a hidden argument. The buffer starts with the count of bytes used and the capacity.
global char *__printf_alloc(uint size) {
  global uint *buffer = ((global uint *constant *)__builtin_amdgcn_implicitarg_ptr())[9];
  uint used = __scoped_atomic_load_n(buffer, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  while (used + size <= buffer[1]) {
    if (__scoped_atomic_compare_exchange_n(buffer, &used, used + size, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                           __MEMORY_SCOPE_DEVICE))
      return (global char *)(buffer + 2) + used;
  }
  return 0;
}
