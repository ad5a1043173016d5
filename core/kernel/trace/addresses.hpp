#pragma once

// The simulator's addresses. Each array lies alone in the middle of a huge slot of the address space, so an address
// tells which array a pointer came from even after it has left that array. These are not addresses of the host.

#include "core/kernel/trace/trace.hpp"

namespace warplens::trace::addresses {

inline constexpr int log2Slot = 40;
inline constexpr int log2SharedSlot = 24;

// The numbers of the slots. The null pointer lies at the start of slot 0, which holds nothing.
inline constexpr Bits codeSlot = 2;
inline constexpr Bits firstArraySlot = 3;

[[nodiscard]] constexpr Bits inSlot(Bits slot, std::int64_t offset, int log2Size = log2Slot) {
    return (slot << log2Size) + (Bits{1} << (log2Size - 1)) + static_cast<Bits>(offset);
}
[[nodiscard]] constexpr Bits slotOf(Bits address, int log2Size = log2Slot) {
    return address >> log2Size;
}
/// The distance in bytes of an address from the middle of its slot.
[[nodiscard]] constexpr std::int64_t offsetOf(Bits address, int log2Size = log2Slot) {
    return static_cast<std::int64_t>(address - inSlot(slotOf(address, log2Size), 0, log2Size));
}

// An address in shared memory has 32 bits. In any other state space, an address is the same as the generic one.
[[nodiscard]] constexpr Bits toShared(Bits generic) {
    return inSlot(slotOf(generic), offsetOf(generic), log2SharedSlot) & 0xFFFFFFFF;
}
[[nodiscard]] constexpr Bits fromShared(Bits shared) {
    return inSlot(slotOf(shared & 0xFFFFFFFF, log2SharedSlot), offsetOf(shared & 0xFFFFFFFF, log2SharedSlot));
}

/// The generic address of an array. Its low bits are those of its offset in shared memory, on which a swizzle may rely.
[[nodiscard]] inline Bits of(std::size_t index, const Array& array) {
    return inSlot(firstArraySlot + index, array.sharedOffset);
}

// An address in the shared memory of another block of the cluster has 1 plus that block's rank above its offset.

inline constexpr int rankShift = 18;

/// For a generic address in shared memory, that field. It is 0 in the block's own.
[[nodiscard]] constexpr std::int64_t remoteRankOf(Bits address, std::int64_t blocksInCluster) {
    const std::int64_t field = offsetOf(address) >> rankShift;
    return field > 0 && field <= blocksInCluster && blocksInCluster > 1 ? field : 0;
}

// An address in local memory is an offset into a thread's stack, with two tags above it: the thread that owns the
// stack, and the variable that the pointer came from.
//
//     bit 62    61 … 48    47 … 36    35 … 0
//     1         variable   owner      2^35 + offset

inline constexpr int ownerShift = 36;
inline constexpr int variableShift = 48;
inline constexpr Bits maxVariableTag = (Bits{1} << 14U) - 1;

/// The address at which a thread's stack starts. Any 4,093 consecutive threads get different owner tags.
[[nodiscard]] constexpr Bits stackOf(std::int64_t threadOfLaunch) {
    return Bits{1} << 62U | inSlot(static_cast<Bits>(threadOfLaunch % 4093), 0, ownerShift);
}
[[nodiscard]] constexpr bool isLocal(Bits address) {
    return address >> 62U == 1;
}
/// The tag of the variable that a local address came from, or 0 if that is not known.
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
