#pragma once

#include "core/kernel/sim/observer.hpp"

#include <cstring>

namespace warplens::trace {

/// What an atomic does to the bytes in memory.
using Update = std::function<void(int lane, std::uint8_t* memory, Space space)>;

/// Every access to memory goes through this function. It moves the bytes of the executing lanes, and tells the
/// observers. A lane that is outside its array or misaligned is reported; it reads zeros and writes nothing. For an
/// atomic, the payload gets the bytes that were in memory before.
void transfer(const Execution& execution, const MemoryRequest& request, const Lanes& addresses, Payload& payload,
              const Update& update = {});

// These two copy the executing lanes' bytes from an argument's registers to a payload, and back.
void pack(const Execution& execution, const Packing& packing, Payload& payload);
void unpack(const Execution& execution, const Packing& packing, const Payload& payload);

/// The same as `memcpy`, but it takes a single instruction for the usual sizes.
inline void copyBytes(void* to, const void* from, int bytes) {
    if (bytes == 4) {
        std::memcpy(to, from, 4);
    } else if (bytes == 8) {
        std::memcpy(to, from, 8);
    } else {
        std::memcpy(to, from, bytes);
    }
}

/// Reads up to 8 bytes as an unsigned number.
[[nodiscard]] inline Bits numberIn(const std::uint8_t* bytes, int count) {
    if (std::uint32_t word = 0; count == sizeof word) {
        std::memcpy(&word, bytes, sizeof word);
        return word;
    }
    Bits value = 0;
    copyBytes(&value, bytes, count);
    return value;
}

} // namespace warplens::trace
