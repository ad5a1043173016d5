#pragma once

#include "core/kernel/trace/trace.hpp"

namespace warplens::trace {

/// A register's value in each lane of a warp.
using Lanes = std::array<Bits, warpSize>;
inline constexpr Mask allLanes = ~Mask{0};

[[nodiscard]] constexpr Mask maskOf(int lane) {
    return Mask{1} << lane;
}

/// Like `lanes.fill(value)`, but with the widest stores, from which the loads that follow need not wait.
void fillLanes(Lanes& lanes, Bits value);

/// Takes each lane's value as a signed number of that many bytes, above which it must have only zeros.
inline void extendSigns(Lanes& values, int bytes) {
    const Bits sign = Bits{1} << (8 * bytes - 1);
    for (Bits& value : values) {
        value = (value ^ sign) - sign;
    }
}

// Compiles a function a second time for processors with AVX2 and FMA. The loader chooses between the two.
#ifdef __x86_64__
#define WARPLENS_VECTORIZED [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define WARPLENS_VECTORIZED
#endif

// Stands before a loop in which no lane depends on another, even if its results replace its sources.
#ifdef __clang__
#define WARPLENS_EACH_LANE
#else
#define WARPLENS_EACH_LANE _Pragma("GCC ivdep") _Pragma("GCC unroll 8")
#endif

} // namespace warplens::trace
