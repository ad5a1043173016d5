#pragma once

#include "core/kernel/sim/operation.hpp"

namespace warplens::trace {

/// The bits of an instruction's result that the tainted bits of its sources reach, by the rules of Valgrind's memcheck.
/// `target` is the place of the result among several. Bits above the result's width may be anything.
[[nodiscard]] Bits taintedBitsOf(const DataFlow& flow, std::size_t target, const ptx::Inputs& values,
                                 const ptx::Inputs& tainted);

/// The lowest `count` bits, from 1 to 64.
[[nodiscard]] constexpr Bits lowBits(int count) {
    return ~Bits{0} >> (64 - count);
}

} // namespace warplens::trace
