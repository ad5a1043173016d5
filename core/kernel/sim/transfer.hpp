#pragma once

#include "core/kernel/sim/machine.hpp"

namespace warplens::trace {

/// The bytes that one lane moves.
using Bytes32 = std::array<std::uint8_t, 32>;
using Payload = std::array<Bytes32, warpSize>;

struct Request {
    Op op = Op::Read;
    Space space = Space::Generic;
    int bytes = 4;
    int matrices = 0;
    bool isStrong = false;
    bool isOfBlock = false; ///< Its scope is `.cta`.
    bool isVolatile = false;
    bool isAsync = false;
    bool isWarpWide = false;
    bool continues = false;
    /// For an atomic: changes the memory's bytes. Its payload gets the old ones.
    std::function<void(int lane, std::uint8_t* memory, Space space)> update;
};

/// The only way to memory. It moves the bytes of `lanes`, logs the access and checks it. A lane that is outside its
/// array is reported, reads zeros and writes nothing.
void transfer(const Execution& execution, const Request& request, const Lanes& addresses, Mask lanes, Payload& payload);

} // namespace warplens::trace
