// Small kernels, right and wrong, with the findings that each deserves. Those are model-labelled, from the rules of CUDA
// and PTX. Each runs as 2 blocks of 64 threads on `int data[512]`, whose element i is i % 7 + 1, and `int flags[8]`,
// which is all zeros. After a change, record the PTX again:
//   nvcc -G -ptx -arch=sm_90 -std=c++20 findings.cu && gzip -9n <findings.ptx >../findings.ptx.gz
#include <mma.h>

// `kinds` are the findings in alphabetical order, and `words` is a part of one's message.
#define KERNEL(name, kinds, words) extern "C" __global__ void name(int* data, int* flags)
#define T int(threadIdx.x)
#define B int(blockIdx.x)
#define G (64 * B + T)
#define SHARED(array) unsigned(__cvta_generic_to_shared(array))
#define RETURN { asm volatile("pmevent 15;"); return; }  // As warplens marks a kernel's return.
#define FENCE(kind) asm volatile("fence." kind ";" ::: "memory")
#define STORE(kind, at, value) asm volatile("st." kind ".b32 [%0], %1;" ::"l"(at), "r"(value) : "memory")
#define AWAIT(kind, at) for (int seen = 0; !seen;) asm volatile("ld." kind ".b32 %0, [%1];" : "=r"(seen) : "l"(at) : "memory")
#define COPY(to, from) asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(SHARED(to)), "l"(from))
#define COMMIT asm volatile("cp.async.commit_group;")

using namespace nvcuda::wmma;
struct Padded { char tag; int value; };
struct Flags { unsigned low : 3, high : 4; };
union Either { int whole; char small; };

// Barriers and warps

KERNEL(missingBarrier, "race", "no barrier lies") { __shared__ int s[64]; s[T] = T; data[G] = s[T ^ 32]; }
KERNEL(withBarrier, "", "") { __shared__ int s[64]; s[T] = T; __syncthreads(); data[G] = s[T ^ 32]; }
KERNEL(firstOfManyReaders, "race", "which thread 0 of block 0 reads") {
  data[G] = flags[B];
  if (T > 0) T < 32 ? __syncwarp(~1u) : __syncwarp();
  if (G == 5) flags[B] = T;
}
KERNEL(readersOfManyInstructions, "race", "which thread 1 of block 0 reads") {
  if (G == 1) data[0] = *flags;
  for (int i = 0; i < 40 && G >= 2 && G < 32; ++i) { data[G] += *flags + *flags; __syncwarp(~3u); }
  if (G == 2) *flags = 1;
}
KERNEL(syncwarpsInAChain, "", "") {
  if (G == 0) *flags = 7;
  if (G < 2) __syncwarp(3);
  if (G == 1 || G == 2) __syncwarp(6);
  if (G == 2) *data = *flags;
}
KERNEL(shuffleOrdersNothing, "race", "no __syncwarp") { __shared__ int s[64]; s[T] = T; data[G] = __shfl_sync(~0u, T, 0); data[G] += s[T ^ 1]; }
KERNEL(producerAndConsumer, "", "") {
  __shared__ int s[32];
  if (T < 32) { s[T] = T; asm volatile("bar.arrive 1, 64;"); } else { asm volatile("bar.sync 1, 64;"); data[G] = s[T - 32]; }
}
KERNEL(writeAfterArriving, "race", "") {
  __shared__ int s[32];
  if (T < 32) { asm volatile("bar.arrive 1, 64;"); s[T] = T; } else { asm volatile("bar.sync 1, 64;"); data[G] = s[T - 32]; }
}
KERNEL(returnBeforeBarrier, "", "") { __shared__ int s[64]; if (T >= 40) RETURN s[T] = T; __syncthreads(); data[G] = s[39 - T]; }
KERNEL(skippedBarrier, "barrier-divergence", "skips") { if (T < 40) __syncthreads(); }
KERNEL(shuffleAgainstBarrier, "barrier-divergence", "neither can go on") { if (T < 16) data[G] = __shfl_sync(~0u, T, 0); __syncthreads(); }
KERNEL(volatileWithinWarp, "race", "") {
  __shared__ volatile int s[64];
  s[T] = data[G];
  __syncthreads();
  for (int gap = 16; gap > 0 && T < 32; gap /= 2) s[T] += s[T + gap];
}

// Release and acquire

KERNEL(releaseAndAcquire, "", "") { if (G == 0) { *data = 9; STORE("release.gpu", flags, 1); } if (G == 64) { AWAIT("acquire.gpu", flags); data[1] = *data; } }
KERNEL(relaxedReadAcquiresNothing, "race", "") { if (G == 0) { *data = 9; STORE("release.gpu", flags, 1); } if (G == 64) { AWAIT("relaxed.gpu", flags); data[1] = *data; } }
KERNEL(fencesAroundRelaxed, "", "") {
  if (G == 0) { *data = 9; FENCE("acq_rel.gpu"); STORE("relaxed.gpu", flags, 1); }
  if (G == 64) { AWAIT("relaxed.gpu", flags); FENCE("acq_rel.gpu"); data[1] = *data; }
}
KERNEL(fenceBeforeTheRead, "race", "") {
  if (G == 0) { *data = 9; STORE("release.gpu", flags, 1); }
  if (G == 64) { FENCE("acq_rel.gpu"); AWAIT("relaxed.gpu", flags); data[1] = *data; }
}
KERNEL(writeAfterTheFence, "race", "") { if (G == 0) { __threadfence(); *data = 9; atomicExch(flags, 1); } if (G == 64) { AWAIT("acquire.gpu", flags); data[1] = *data; } }
KERNEL(proxyFenceReleasesNothing, "race", "") { if (G == 0) { *data = 9; FENCE("proxy.async"); atomicExch(flags, 1); } if (G == 64) { AWAIT("acquire.gpu", flags); data[1] = *data; } }
KERNEL(fenceOfTheBlock, "race", "") { if (G == 0) { *data = 9; __threadfence_block(); atomicExch(flags, 1); } if (G == 64) { AWAIT("acquire.gpu", flags); data[1] = *data; } }
KERNEL(anotherThreadsFence, "race", "") { if (G == 0) *data = 9; if (G == 1) { __threadfence(); atomicExch(flags, 1); } if (G == 64) { AWAIT("acquire.gpu", flags); data[1] = *data; } }
KERNEL(fenceAfterBarrier, "", "") { data[G] = T; __syncthreads(); if (T == 0) { __threadfence(); if (atomicAdd(flags, 1) == 1) flags[1] = data[5] + data[69]; } }
KERNEL(storeEndsTheChain, "race", "") {
  if (G == 0) { *data = 9; STORE("release.gpu", flags, 1); }
  if (G == 32) { AWAIT("relaxed.gpu", flags); STORE("relaxed.gpu", flags, 2); STORE("relaxed.gpu", flags + 1, 1); }
  if (G == 64) { AWAIT("relaxed.gpu", flags + 1); AWAIT("acquire.gpu", flags); data[1] = *data; }
}
KERNEL(lockOfAllThreads, "", "") { while (atomicCAS(flags, 0, 1) != 0) {} __threadfence(); *data += T; __threadfence(); atomicExch(flags, 0); }
KERNEL(lockWithoutFence, "race", "") { if (T == 0) { while (atomicCAS(flags, 0, 1) != 0) {} *data += B; atomicExch(flags, 0); } }
KERNEL(volatileFlag, "", "") { if (G == 0) *(volatile int*)flags = 1; if (G == 64) while (*(volatile int*)flags == 0) {} }
KERNEL(volatileDataWithoutFence, "race", "") {
  volatile int* parts = data;
  if (T == 0) { parts[B] = 3 + B; if (atomicAdd(flags, 1) == 1) flags[1] = parts[0] + parts[1]; }
}

// Idioms of atomics, and their near misses

KERNEL(lastTicketResets, "", "") {
  __shared__ bool isLast;
  if (T == 0) isLast = atomicAdd(flags, 1) == 1;
  __syncthreads();
  if (isLast && T == 9) *flags = 0;
}
KERNEL(lastIndexResets, "race", "") { if (T == 0) atomicAdd(flags, 1); if (G == 64) *flags = 0; }
KERNEL(lastIndexReads, "race", "") { if (T == 0) { data[B] = B; __threadfence(); atomicAdd(flags, 1); __threadfence(); if (B == 1) data[2] = data[0]; } }
KERNEL(readAfterOwnAtomic, "race", "") { data[atomicAdd(flags, 1)] = 1; if (G == 127) flags[1] = *flags; }
KERNEL(swapLoopWithEarlyExit, "", "") {
  if (*flags >= data[G]) return;
  for (int old = *flags, guess = -1; old != guess && old < data[G];) old = atomicCAS(flags, guess = old, data[G]);
}
KERNEL(readAfterSwapLoop, "race", "") {
  for (int old = *flags, guess = -1; old != guess;) old = atomicCAS(flags, guess = old, old + 1);
  if (G == 0) *data = *flags;
}
KERNEL(plainWriteAmongAtomics, "race", "") { if (G == 0) *flags = 0; atomicAdd(flags, 1); }
KERNEL(atomicOfTheBlock, "race", "scope is one block") { atomicAdd_block(flags, 1); }

// Equal values

KERNEL(sameConstant, "", "") { if (data[G] > 2) *flags = 1; }
KERNEL(sameElement, "", "") { __shared__ int s; s = 2 * data[B]; __syncthreads(); flags[B] = s + 1; }
KERNEL(sameButterfly, "", "") {
  int sum = data[G];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
  flags[G / 32] = sum;
}
KERNEL(equalByChance, "race", "") { if (T < 32) *flags = data[7 * T]; }
KERNEL(equalCounts, "race", "") { const int count = __syncthreads_count(data[G] > 0); if (T == 0) *flags = count; }
KERNEL(anotherValueFirst, "race", "") { if (G == 0) *flags = 2; *flags = 1; }
KERNEL(readAmongEqualWrites, "race", "") { if (G == 0) *data = *flags; *flags = 1; }

// Asynchronous copies

KERNEL(copiesInStages, "", "") {
  __shared__ int s[2][64];
  COPY(&s[0][T], data + G); COMMIT; COPY(&s[1][T], data + G); COMMIT;
  asm volatile("cp.async.wait_group 1;");
  __syncthreads();
  data[128 + G] = s[0][63 - T];
  asm volatile("cp.async.wait_all;");
}
KERNEL(stageStillInFlight, "race", "asynchronous") {
  __shared__ int s[2][64];
  COPY(&s[0][T], data + G); COMMIT; COPY(&s[1][T], data + G); COMMIT;
  asm volatile("cp.async.wait_group 1;");
  data[128 + G] = s[1][T];
}
KERNEL(barrierBeforeTheWait, "race", "") { __shared__ int s[64]; COPY(s + T, data + G); __syncthreads(); asm volatile("cp.async.wait_all;"); data[128 + G] = s[63 - T]; }
KERNEL(sourceOverwritten, "race", "asynchronous") { __shared__ int s[64]; COPY(s + T, data + G); data[G] = 0; asm volatile("cp.async.wait_all;"); }
KERNEL(negativeSourceSize, "undefined", "source size of -4") { __shared__ int s[64]; asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(SHARED(s + T)), "l"(data + G), "r"(4 - T / 63 * 8)); }

// Waiting

KERNEL(waitsForALaterBlock, "", "") { if (G == 64) { *data = 9; __threadfence(); atomicExch(flags, 1); } if (G == 0) { AWAIT("acquire.gpu", flags); data[1] = *data; } }
KERNEL(barrierOfTheGrid, "", "") {
  for (int round = 1; round <= 4; ++round) {
    if (round % 2) data[G] += round; else data[128 + G] = data[127 - G];
    __syncthreads();
    if (T == 0) { __threadfence(); atomicAdd(flags, 1); while (*(volatile int*)flags < 2 * round) {} }
    __syncthreads();
  }
}
KERNEL(countsItsTries, "", "") { if (G == 64) atomicExch(flags, 1); if (G == 0) while (atomicAdd(flags, 0) == 0) ++*data; }
KERNEL(givesUpWaiting, "", "") { for (int tries = 0; tries < 300 && *(volatile int*)flags == 0; ++tries) {} }
KERNEL(flagNobodySets, "deadlock", "for memory to change") { while (atomicAdd(flags, 0) == 0) {} }
KERNEL(blocksWaitForEachOther, "deadlock", "") { if (T == 0) { AWAIT("acquire.gpu", flags + B); atomicExch(flags + 1 - B, 1); } }
KERNEL(flagBehindABarrier, "deadlock", "") { if (T == 0) AWAIT("acquire.gpu", flags + B); __syncthreads(); if (T == 32) atomicExch(flags + B, 1); }
KERNEL(barriersWaitForEachOther, "deadlock", "32 of 64 threads") { if (T < 32) asm volatile("bar.sync 1, 64;"); else asm volatile("bar.sync 2, 64;"); }
KERNEL(endlessLoop, "step-limit", "may be endless") { for (int gap = 0; gap < 8; gap *= 2) data[G] += 1; }

// Values that were never written

__device__ int maybeSet(int x) { int result; if (x > 3) result = x; return result; }
KERNEL(unwrittenSum, "uninitialized-read", "never given a value") { int sum; for (int i = 0; i < 4; ++i) sum += data[4 * G + i]; data[4 * G] = sum; }
KERNEL(unwrittenResult, "uninitialized-read", "") { data[G] = maybeSet(9); data[G] = maybeSet(data[128 + G]); }
KERNEL(unwrittenDecides, "uninitialized-read", "decide a branch") { bool isFound; if (data[G] > 3) isFound = true; if (isFound) data[G] = 0; }
KERNEL(unwrittenIndex, "uninitialized-read", "computes an address") { int order[4]; order[0] = 1; data[G] = data[128 + (order[T % 2] & 3)]; }
KERNEL(unwrittenElement, "uninitialized-read", "taps[3] is read") { int taps[4]; for (int i = 0; i < 3; ++i) taps[i] = i; data[G] = taps[T % 4]; }
KERNEL(unwrittenThroughShared, "uninitialized-read", "") { __shared__ int s[64]; int own[2]; own[0] = 1; s[T] = own[T % 2]; __syncthreads(); data[G] = s[63 - T]; }
KERNEL(unwrittenThroughShuffle, "uninitialized-read", "") { int x; if (T % 32 == 0) x = 1; data[G] = __shfl_sync(~0u, x, 1); }
KERNEL(broadcastOfOneLane, "", "") { int x; if (T % 32 == 0) x = 1; data[G] = __shfl_sync(~0u, x, 0); }
KERNEL(unwrittenAndDropped, "", "") { __shared__ int s[64]; if (T < 8) s[T] = T; __syncthreads(); const int twice = 2 * s[T]; if (T < 8) data[G] = twice; }
KERNEL(unwrittenAndMasked, "", "") { int own[2]; own[0] = 1; data[G] = (own[T % 2] & (T % 2 - 1)) + own[1] * flags[0]; }
KERNEL(unwrittenShared, "uninitialized-read", "nothing has written it") { __shared__ int s[64]; if (T < 8) s[T] = T; __syncthreads(); data[G] = s[T]; }
KERNEL(unwrittenHistogram, "uninitialized-read", "atomically") { __shared__ int s[4]; atomicAdd(s + T % 4, 1); }
KERNEL(unwrittenAddend, "uninitialized-read", "stores") { int own[2]; own[0] = 1; atomicAdd(flags, own[T % 2]); }
KERNEL(bitFields, "", "") { Flags both; both.low = T; both.high = 3; data[G] = both.low + both.high; }
KERNEL(unwrittenBitField, "uninitialized-read", "") { Flags both; both.low = T; data[G] = both.high; }
KERNEL(halfOfAPair, "", "") { half2 pair; pair.x = 1.0f; data[G] = __low2float(pair + pair); }
extern "C" __global__ void storesPadding(Padded* padded, Flags* bits, Either* either, int isWhole) {
  Padded one; one.tag = 1; if (isWhole) one.value = 2;
  Flags two; two.low = two.high = 1;
  Either three; three.small = 1;
  *padded = one; *bits = two; *either = three;
}

// Values that PTX leaves undefined

KERNEL(remainderOfZero, "undefined", "divided by zero") { data[G] %= *flags; }
KERNEL(droppedQuotient, "", "") { const int quotient = data[G] / (T % 2); if (T % 2) data[G] = quotient; }
KERNEL(shuffleFromOutsideTheMask, "undefined", "takes no part") { if (T % 32 < 16) data[G] = __shfl_down_sync(0xFFFF, T, 1); }
KERNEL(reductionOfHalfAWarp, "", "") {
  if (T % 32 >= 16) return;
  int sum = data[G];
  for (int gap = 8; gap > 0; gap /= 2) sum += __shfl_down_sync(0xFFFF, sum, gap);
  if (T % 32 == 0) data[G] = sum;
}
KERNEL(maskWithoutItself, "undefined", "leaves out its own lane") { __syncwarp(0xFFFF); }

// Local memory

__device__ int sumOf(const int* values, int count) { int sum = 0; for (int i = 0; i < count; ++i) sum += values[i]; return sum; }
KERNEL(overrunInACallee, "out-of-bounds", "reads near[2], but near has 2 elements") { int near[2] = {}, far[2] = {}; data[G] = sumOf(near, 3) + sumOf(far, 2); }
KERNEL(underrun, "out-of-bounds", "far[-1]") { int near[2] = {}, far[2] = {}; far[T % 2 - 1] = 1; data[G] = near[0] + far[0]; }
KERNEL(pointerToTheEnd, "", "") { int near[2] = {1, 2}, far[2] = {3, 4}; for (int* at = near + 2; at != near;) data[G] += *--at + far[T % 2]; }
KERNEL(anotherThreadsLocal, "out-of-bounds", "of another thread") { int own = T; data[G] = *(int*)__shfl_xor_sync(~0u, (unsigned long long)&own, 1); }

// Matrices

__device__ void product(int* data, const half* a, int pitch, bool fills) {
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  if (fills) fill_fragment(sum, 0);
  load_matrix_sync(left, a, pitch);
  load_matrix_sync(right, (half*)data, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync((float*)data + 256, sum, 16, mem_row_major);
}
KERNEL(wmmaOfOneWarp, "", "") { if (G < 32) product(data, (half*)data + 16, 24, true); }
KERNEL(wmmaPitch, "misaligned", "leading dimension of 20") { if (G < 32) product(data, (half*)data, 20, true); }
KERNEL(wmmaStart, "misaligned", "multiple of 32 bytes") { if (G < 32) product(data, (half*)data + 8, 16, true); }
KERNEL(wmmaPointersDiffer, "undefined", "must give the same") { if (G < 32) product(data, (half*)data + T / 16 * 16, 16, true); }
KERNEL(wmmaUnfilled, "uninitialized-read", "") { if (G < 32) product(data, (half*)data, 16, false); }
KERNEL(wmmaOfHalfAWarp, "undefined", "16 of the 32 lanes") { if (G < 16) product(data, (half*)data, 16, true); __syncthreads(); }

/// Rows 8 to 15 of A are never written. They reach only d[2] and d[3].
__device__ void paddedProduct(int* data, int kept) {
  __shared__ __align__(16) int rows[16][4];
  if (T < 32) rows[T / 4][T % 4] = 0x3C003C00;
  __syncthreads();
  unsigned a[2];
  float d[4] = {};
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];" : "=r"(a[0]), "=r"(a[1]) : "r"(SHARED(rows[T % 16])));
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a[0]), "r"(a[1]), "r"(0x3C003C00));
  data[G] = d[kept];
}
KERNEL(mmaDropsUnwrittenRows, "", "") { paddedProduct(data, 1); }
KERNEL(mmaKeepsUnwrittenRows, "uninitialized-read", "") { paddedProduct(data, 2); }
