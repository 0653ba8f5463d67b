// Ways in which workgroups hand data over. Each has a race when `mended` is 0, and none when it is 1. `flip` is 0 or 3,
// and 3 gives the four workgroups their parts in the opposite order.
#include "common.h"

#define HANDOVER(name)                                                                                       \
  kernel void name##_wrong(global uint *out, uint flip) { name(out, out + 512, get_group_id(0) ^ flip, 0); } \
  kernel void name##_mended(global uint *out, uint flip) { name(out, out + 512, get_group_id(0) ^ flip, 1); }
#define acquire(p) __scoped_atomic_load_n(p, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE)
#define release(p, value) __scoped_atomic_store_n(p, value, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE)
#define count(p) __scoped_atomic_fetch_add(p, 1, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE)
#define swap_if(p, expected, value) \
  __scoped_atomic_compare_exchange_n(p, expected, value, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)

INLINE void sync_threads(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

INLINE void wait_for(global uint *flag, uint value) {
  while (acquire(flag) < value) __builtin_amdgcn_s_sleep(1);
}

// A sum under a spin lock. One workgroup takes the wrong lock.
INLINE void spin_lock(global uint *data, global uint *flags, uint group, bool mended) {
  global uint *lock = flags + (!mended && group == 2);
  if (get_local_id(0) == 0)
    for (uint expected = 0; !swap_if(lock, &expected, 1);) expected = 0;
  sync_threads();
  data[get_local_id(0)] += group + 1;
  sync_threads();
  if (get_local_id(0) == 0) release(lock, 0);
}
HANDOVER(spin_lock)

// Each work-item has a flag of its own, which it sets too early.
INLINE void early_flag(global uint *data, global uint *flags, uint group, bool mended) {
  uint i = get_local_id(0);
  if (group == 0) {
    if (!mended) release(flags + i, 1);
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
    data[i] = i + 1;
    if (mended) release(flags + i, 1);
  } else {
    wait_for(flags + i, 1);
    data[128 * group + i] = data[i];
  }
}
HANDOVER(early_flag)

// Stream-K: one workgroup adds up the others' partial tiles. They set their flags without waiting for their other waves.
INLINE void stream_k(global uint *data, global uint *flags, uint group, bool mended) {
  uint i = get_local_id(0), sum = i + 1;
  if (group != 0) {
    data[128 * group + i] = sum;
    if (mended) sync_threads();
    if (i == 0) release(flags + group, 1);
    return;
  }
  for (uint other = 1; other < 4; other++) {
    if (i == 0) wait_for(flags + other, 1);
    sync_threads();
    sum += data[128 * other + i];
  }
  data[i] = sum;
}
HANDOVER(stream_k)

// Decoupled look-back: status 1 comes with a workgroup's own sum, and 2 with its prefix. The prefix is read after a 1.
INLINE void look_back(global uint *data, global uint *flags, uint group, bool mended) {
  if (get_local_id(0) != 0) return;
  uint sum = data[group] = group + 1;
  release(flags + group, 1);
  for (uint other = group; other-- > 0;) {
    uint status;
    while ((status = acquire(flags + other)) == 0) __builtin_amdgcn_s_sleep(1);
    sum += data[status == 2 || !mended ? 8 + other : other];
    if (status == 2) break;
  }
  if (!mended) release(flags + group, 2);
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  data[8 + group] = sum;
  if (mended) release(flags + group, 2);
}
HANDOVER(look_back)

// The last workgroup to finish adds up all tiles, and resets the counter. It is taken to be the last one too early.
INLINE void last_done(global uint *data, global uint *flags, uint group, bool mended) {
  uint i = get_local_id(0);
  data[128 * group + i] = i + 1;
  sync_threads();
  if (i == 0) flags[8 + group] = count(flags) == (mended ? 3 : 2);
  sync_threads();
  if (!flags[8 + group]) return;
  flags[128 + i] = data[i] + data[128 + i] + data[256 + i] + data[384 + i];
  if (mended && i == 0) flags[0] = 0;
}
HANDOVER(last_done)

// A barrier of the whole grid, which the first wave passes without holding the others back.
INLINE void grid_barrier(global uint *data, global uint *flags, uint group, bool mended) {
  uint i = get_local_id(0);
  data[128 * group + i] = i + 1;
  sync_threads();
  if (i == 0) count(flags), wait_for(flags, 4);
  if (mended) sync_threads();
  atomic(add, flags + 1, data[128 * (group ^ 1) + i]);
}
HANDOVER(grid_barrier)

// A product by compare-and-swap, whose first guess is a plain load. One workgroup sets it up while the others use it.
INLINE void product(global uint *data, global uint *flags, uint group, bool mended) {
  if (!mended && group == 0 && get_local_id(0) == 0) data[0] = 1;
  if (get_local_id(0) % 64 != 1) return;
  for (uint old = data[0]; !swap_if(data, &old, 3 * old + 1);) {}
}
HANDOVER(product)

// One workgroup clears the counter that all take slots from.
INLINE void slots(global uint *data, global uint *flags, uint group, bool mended) {
  if (!mended && group == 0 && get_local_id(0) == 0) flags[0] = 0;
  data[atomic(add, flags, 1)] = group + 1;
}
HANDOVER(slots)
