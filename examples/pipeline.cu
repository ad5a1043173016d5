// A product of 64×64 by 64×8 on Hopper. One thread loads two stages by TMA, and a warpgroup multiplies them.
#include <cstdio>
#include <cuda.h>
#include <cuda_fp16.h>

// Each of these plants a fault.
#ifndef EXTRA_BYTES
#define EXTRA_BYTES 0
#endif
#ifndef RELEASE_EARLY
#define RELEASE_EARLY 0
#endif
#ifndef SKIP_FENCE
#define SKIP_FENCE 0
#endif

// The instructions are macros, so that each has the line that uses it.
using Barrier = unsigned long long;
#define AT(x) "r"(unsigned(__cvta_generic_to_shared(&x)))
#define DESCRIBE(x) "l"((__cvta_generic_to_shared(&x) >> 4 & 0x3FFF) | 1ull << 16 | 16ull << 32 | 3ull << 62)
#define SUMS(d) "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
#define INIT(bar, n) asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" :: AT(bar), "n"(n) : "memory")
#define ARRIVE(bar) asm volatile("mbarrier.arrive.shared.b64 _, [%0];" :: AT(bar) : "memory")
#define EXPECT(bar, n) asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: AT(bar), "n"(int(n)) : "memory")
#define WAIT(bar, parity) asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;" \
  "@!p bra again; }" :: AT(bar), "r"(parity) : "memory")
#define LOAD(tile, map, col, bar) asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes" \
  " [%0], [%1, {%2, 0}], [%3];" :: AT(tile), "l"(&map), "r"(col), AT(bar) : "memory")
#define MULTIPLY(d, a, b) asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16" \
  " {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0; wgmma.commit_group.sync.aligned;" : SUMS(d) : DESCRIBE(a), DESCRIBE(b) : "memory")
#define FINISH(d) asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS(d) :: "memory")
#define STORE(map, tile) asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, 0}], [%1];" \
  "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" :: "l"(&map), AT(tile) : "memory")

constexpr int stages = 2, steps = 4;

__global__ void product(const __grid_constant__ CUtensorMap left,
                        const __grid_constant__ CUtensorMap right,
                        const __grid_constant__ CUtensorMap out) {
  __shared__ alignas(256) half a[stages][64][16], b[stages][8][16];
  __shared__ alignas(128) float c[64][8];
  __shared__ Barrier full[stages], empty[stages];
  int t = threadIdx.x;
  if (t == 128) {
    for (int s = 0; s < stages; ++s) INIT(full[s], 1);
    for (int s = 0; s < stages; ++s) INIT(empty[s], 128);
  }
  __syncthreads();

  for (int k = 0; k < steps && t == 128; ++k) {  // The producer
    int s = k % stages, lap = k / stages;
    if (lap > 0) WAIT(empty[s], (lap - 1) % 2);
    EXPECT(full[s], sizeof a[s] + sizeof b[s] + EXTRA_BYTES);
    LOAD(a[s], left, 16 * k, full[s]);
    LOAD(b[s], right, 16 * k, full[s]);
  }
  if (t >= 128) return;

  float sum[4] = {};
  for (int k = 0; k < steps; ++k) {  // The consumers
    int s = k % stages, lap = k / stages;
    WAIT(full[s], lap % 2);
    MULTIPLY(sum, a[s], b[s]);
    if (RELEASE_EARLY) ARRIVE(empty[s]);
    FINISH(sum);
    if (!RELEASE_EARLY) ARRIVE(empty[s]);
  }
  for (int i = 0; i < 4; ++i)
    c[t / 32 * 16 + t % 32 / 4 + i / 2 * 8][t % 4 * 2 + i % 2] = sum[i];
  if (!SKIP_FENCE) asm volatile("fence.proxy.async;" ::: "memory");
  asm volatile("bar.sync 1, 128;" ::: "memory");
  if (t == 0) STORE(out, c);
}

CUtensorMap mapOf(void* data, bool isHalf, unsigned rows, unsigned cols) {
  cuuint64_t dims[] = {cols, rows}, strides[] = {cols * (isHalf ? 2 : 4)};
  cuuint32_t box[] = {isHalf ? 16 : cols, rows}, ones[] = {1, 1};
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, isHalf ? CU_TENSOR_MAP_DATA_TYPE_FLOAT16 : CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, data,
                         dims, strides, box, ones, CU_TENSOR_MAP_INTERLEAVE_NONE,
                         isHalf ? CU_TENSOR_MAP_SWIZZLE_32B : CU_TENSOR_MAP_SWIZZLE_NONE,
                         CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main() {
  half *left, *right;
  float* out;
  cudaMallocManaged(&left, sizeof(half[64][64]));
  cudaMallocManaged(&right, sizeof(half[8][64]));
  cudaMallocManaged(&out, sizeof(float[64][8]));
  for (int i = 0; i < 64 * 64; ++i) left[i] = i % 7;
  for (int i = 0; i < 8 * 64; ++i) right[i] = i % 5;
  product<<<1, 160>>>(mapOf(left, true, 64, 64), mapOf(right, true, 8, 64), mapOf(out, false, 64, 8));
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < 64 * 8; ++i) {
    float expected = 0;
    for (int k = 0; k < 64; ++k) expected += float(left[i / 8 * 64 + k]) * float(right[i % 8 * 64 + k]);
    wrong += out[i] != expected;
  }
  printf("%d of 512 elements are wrong\n", wrong);
  return wrong != 0;
}
