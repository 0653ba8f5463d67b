// Transposes a matrix of 48 rows and 80 columns through tiles in LDS. It has an indexing bug, and faults.
// Run to the fault, step back, and compare `target` with the 3,840 elements that `out` has.

// What hip_runtime.h would define, so that this compiles with clang alone.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

__device__ inline __attribute__((always_inline)) void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

constexpr int TILE = 16;

struct Cell {
  int row, column;
};

// A matrix is stored row by row, and each row has `width` elements.
__device__ inline __attribute__((always_inline)) int index_of(Cell cell, int width) {
  return cell.row * width + cell.column;
}

extern "C" __global__ void transpose(const float *in, float *out, int rows, int columns) {
  __shared__ float tile[TILE][TILE + 1];
  int x = __builtin_amdgcn_workitem_id_x();
  int y = __builtin_amdgcn_workitem_id_y();
  int left = __builtin_amdgcn_workgroup_id_x() * TILE;
  int top = __builtin_amdgcn_workgroup_id_y() * TILE;

  Cell from = {top + y, left + x};
  int source = index_of(from, columns);
  tile[y][x] = in[source];
  __syncthreads();

  Cell to = {left + y, top + x};
  int target = index_of(to, columns);
  out[target] = tile[x][y];
}
