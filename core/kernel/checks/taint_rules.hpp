#pragma once

#include "core/kernel/sim/operation.hpp"

namespace warplens::trace {

/// Works out which bits of an instruction's result depend on the tainted bits of its sources, by the rules of
/// Valgrind's memcheck. If there are several results, `target` says which. Bits above the result's width may have any
/// value.
[[nodiscard]] Bits taintedBitsOf(const DataFlow& flow, std::size_t target, const ptx::Inputs& values,
                                 const ptx::Inputs& tainted);

/// A mask of the lowest `count` bits, for a count from 1 to 64.
[[nodiscard]] constexpr Bits lowBits(int count) {
    return ~Bits{0} >> (64 - count);
}

} // namespace warplens::trace
