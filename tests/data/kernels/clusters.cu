// Two blocks of a cluster hand each other 32 numbers. FAULT leaves out one of the things that make this safe.
__device__ unsigned sharedAddress(const void* pointer) { return unsigned(__cvta_generic_to_shared(pointer)); }
__device__ void meet() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__global__ void swap(int* data) {
  __shared__ int own[32];
  own[threadIdx.x] = data[32 * blockIdx.x + threadIdx.x];
  if (FAULT != 1) meet();
  unsigned theirs;
  int value;
  asm volatile("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(theirs) : "r"(sharedAddress(&own[threadIdx.x])), "r"(FAULT == 3 ? 2 : 1 - blockIdx.x));
  asm volatile("ld.shared::cluster.s32 %0, [%1];" : "=r"(value) : "r"(theirs) : "memory");
  if (FAULT != 2) meet();
  data[32 * blockIdx.x + threadIdx.x] = value;
}

// A whole warp starts one store, as CUTLASS does.
__global__ void store(int* data) {
  __shared__ alignas(16) int tile[32];
  tile[threadIdx.x] = threadIdx.x;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncwarp();
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 64; cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
               ::"l"(data + 32 * blockIdx.x), "r"(sharedAddress(&tile[FAULT == 1 ? threadIdx.x / 16 * 16 : 0])) : "memory");
}

// One block loads 32 numbers into both. Each then adds them to its half of `sums`.
__global__ void spread(const int* data, int* sums) {
  __shared__ alignas(16) int tile[32];
  __shared__ unsigned long long full;
  unsigned bar = sharedAddress(&full), at = sharedAddress(tile);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128; fence.proxy.async;" ::"r"(bar) : "memory");
  if (FAULT != 1) meet();
  if (blockIdx.x == 0)
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 128, [%2], %3;"
                 ::"r"(at), "l"(data), "r"(bar), "h"(short(FAULT == 3 ? 1 : 3)) : "memory");
  if (FAULT != 2) asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::"r"(bar) : "memory");
  asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], 128; cp.async.bulk.commit_group;"
               "cp.async.bulk.wait_group 0;" ::"l"(sums + 32 * blockIdx.x), "r"(at) : "memory");
  meet();
}
