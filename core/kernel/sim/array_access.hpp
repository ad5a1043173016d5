#pragma once

// What all ways to an array have in common.

#include "core/kernel/sim/observer.hpp"

namespace warplens::trace {

/// Turns addresses into offsets: each is `(address + addend) & bits`, less `start`.
struct Addressing {
    Bits addend = 0;
    Bits bits = ~Bits{0};
    Bits start = 0;
};

/// Where the lanes of an access lie in their array.
struct Location {
    alignas(64) LaneOffsets offsets;
    OffsetPattern pattern;
};

/// Works out the location of `lanes`. Returns false if any is outside the array or misaligned.
[[nodiscard]] bool locate(const Lanes& addresses, const Addressing& addressing, Mask lanes, const Array& array,
                          int bytes, Location& location);
/// The same for lanes that all have one address.
[[nodiscard]] bool locate(Bits address, const Addressing& addressing, const Array& array, int bytes,
                          Location& location);

/// The bits that must be 0 in the address of an access of that size.
[[nodiscard]] constexpr Bits alignmentBitsOf(int bytes) {
    return static_cast<Bits>(bytes & -bytes) - 1;
}

/// Notes that lanes have read these bytes, in what may be a loop that waits for them to change.
void notePoll(const Execution& execution, std::span<const std::uint8_t> bytes, bool isGlobal);

/// Notes that something has changed for which others may be waiting.
inline void noteChange(const Execution& execution) {
    ++execution.launch.memoryVersion;
    execution.block.polling.hasProgressed = true;
}

/// Copies what one lane could read at a generic address, without any of it being logged or checked. Bytes where there
/// is no memory are 0.
void peek(const Execution& execution, int lane, Bits address, std::span<std::uint8_t> bytes);

/// Tells the observers of an access that has been carried out, and counts it.
void announce(const ArrayAccess& access);

} // namespace warplens::trace
