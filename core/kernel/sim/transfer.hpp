#pragma once

#include "core/kernel/sim/observer.hpp"

#include <cstring>

namespace warplens::trace {

/// What an atomic does to the bytes in memory.
using Update = std::function<void(int lane, std::uint8_t* memory, Space space)>;

/// The general way to memory, of which loadPlainly() and the quick loop are short cuts. It moves the bytes of the
/// executing lanes, and tells the observers. A lane that is outside its array or misaligned is reported; it reads zeros
/// and writes nothing. For an atomic, the payload gets the bytes that were in memory before.
void transfer(const Execution& execution, const MemoryRequest& request, const Lanes& addresses, Payload& payload,
              const Update& update = {});

// These two copy the executing lanes' bytes from an argument's registers to a payload, and back.
void pack(const Execution& execution, const Packing& packing, Payload& payload);
void unpack(const Execution& execution, const Packing& packing, const Payload& payload);

/// Carries out a weak load from one array straight into its registers, which is much faster than transfer() and
/// unpack(). Returns false, and does nothing, for any other load and for one with a fault.
[[nodiscard]] bool loadPlainly(const Execution& execution, const MemoryRequest& request, const Packing& packing);

/// The block whose shared memory a generic address leads into, and that address as the block itself has it. For any
/// other address they are the executing block and the same address.
[[nodiscard]] std::pair<Block*, Bits> ownerOf(const Execution& execution, Bits address);

/// True if an instruction that names one space may access the other.
[[nodiscard]] constexpr bool canReach(Space named, Space actual) {
    return named == Space::Generic || (named == Space::Parameter ? Space::Local : named) == actual;
}

/// How many offsets there are at which `bytes` fit into `size`.
[[nodiscard]] constexpr Offset roomFor(std::int64_t size, std::int64_t bytes) {
    return std::max<std::int64_t>(0, size - bytes + 1);
}

/// If an address names a parameter or adds a constant to `%SP`, the part of the frame that it must stay inside. A
/// constant index no longer shows its variable, so it can only be checked against all of the function's variables.
[[nodiscard]] std::optional<ptx::Slot> frameBoundsOf(const ptx::Function& function, const ptx::Term& address);

enum class StackFault : std::uint8_t { None, OtherThread, OutsideVariable, OutsideStack };

/// What is wrong with a local address, for the lane whose own stack is at `stack`.
[[nodiscard]] StackFault stackFaultOf(const Program& program, const CallContext& context, Bits stack, Bits address,
                                      int bytes);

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
