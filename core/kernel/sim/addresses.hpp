#pragma once

// The interpreter's addresses. Each array lies alone in the middle of a vast slot, so an address tells which array a
// pointer came from even after it has left that array. None of them is an address of this program.

#include "core/kernel/trace/trace.hpp"

namespace warplens::trace::addresses {

inline constexpr int log2Slot = 40;
inline constexpr int log2SharedSlot = 24;

// The slots. That of null has no middle.
inline constexpr Bits stackSlot = 1;
inline constexpr Bits codeSlot = 2;
inline constexpr Bits firstArraySlot = 3;

[[nodiscard]] constexpr Bits inSlot(Bits slot, std::int64_t offset, int log2Size = log2Slot) {
    return (slot << log2Size) + (Bits{1} << (log2Size - 1)) + static_cast<Bits>(offset);
}
[[nodiscard]] constexpr Bits slotOf(Bits address, int log2Size = log2Slot) {
    return address >> log2Size;
}
/// From the slot's middle.
[[nodiscard]] constexpr std::int64_t offsetOf(Bits address, int log2Size = log2Slot) {
    return static_cast<std::int64_t>(address - inSlot(slotOf(address, log2Size), 0, log2Size));
}

// An address in shared memory has 32 bits. In any other state space it is the generic one.
[[nodiscard]] constexpr Bits toShared(Bits generic) {
    return inSlot(slotOf(generic), offsetOf(generic), log2SharedSlot) & 0xFFFFFFFF;
}
[[nodiscard]] constexpr Bits fromShared(Bits shared) {
    return inSlot(slotOf(shared & 0xFFFFFFFF, log2SharedSlot), offsetOf(shared & 0xFFFFFFFF, log2SharedSlot));
}

/// Generic. Its low bits are those of its place in shared memory, on which a swizzle may rely.
[[nodiscard]] inline Bits of(std::size_t index, const Array& array) {
    return inSlot(firstArraySlot + index, array.sharedOffset);
}

} // namespace warplens::trace::addresses
