#pragma once

// The interpreter's addresses. Each array lies alone in the middle of a vast slot, so an address tells which array a
// pointer came from even after it has left that array. None of them is an address of this program.

#include "core/kernel/trace/trace.hpp"

namespace warplens::trace::addresses {

inline constexpr int log2Slot = 40;
inline constexpr int log2SharedSlot = 24;

// The slots. Null lies in slot 0, which has no middle.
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

// An address in local memory is an offset into a thread's stack, with two tags above it: the thread that owns the
// stack, and the variable that the pointer came from.
//
//     bit 62    61 … 48    47 … 36    35 … 0
//     1         variable   owner      2^35 + offset

inline constexpr int ownerShift = 36;
inline constexpr int variableShift = 48;
inline constexpr Bits maxVariableTag = (Bits{1} << 14U) - 1;

/// The start of a thread's stack. Any 4,093 threads in a row get different tags.
[[nodiscard]] constexpr Bits stackOf(std::int64_t threadOfLaunch) {
    return Bits{1} << 62U | inSlot(static_cast<Bits>(threadOfLaunch % 4093), 0, ownerShift);
}
[[nodiscard]] constexpr bool isLocal(Bits address) {
    return address >> 62U == 1;
}
/// 0 if the variable is not known.
[[nodiscard]] constexpr Bits variableTagOf(Bits local) {
    return local >> variableShift & maxVariableTag;
}
[[nodiscard]] constexpr bool haveSameOwner(Bits one, Bits other) {
    return ((one ^ other) >> ownerShift & 0xFFF) == 0;
}
[[nodiscard]] constexpr std::int64_t offsetInStack(Bits local) {
    return offsetOf(local, ownerShift);
}

} // namespace warplens::trace::addresses
