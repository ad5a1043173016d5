#pragma once

// The instructions that compute in one thread's registers (PTX ISA, "Instruction Set"). Approximate ones are computed
// as precisely as the host can.

#include "core/kernel/ptx/opcode.hpp"

#include <array>
#include <functional>

namespace warplens::ptx {

/// The values of an instruction's sources, in order. The last entry is the carry flag, unless there are four sources.
using Inputs = std::array<Bits, 4>;
using Scalar = std::function<Bits(const Inputs&)>;

struct Arithmetic {
    Scalar result;
    Scalar second; ///< Computes a second result: the `q` of `p|q`, or else the carry out. It may be null.
};

/// The functions that compute an arithmetic instruction's results. Throws Unsupported for any other instruction.
[[nodiscard]] Arithmetic arithmeticOf(const Opcode& opcode);
/// The function by which `atom`, `red` or `redux` combines the old value with its one or two sources.
[[nodiscard]] Scalar combinerOf(const Opcode& opcode);

// The parts of arithmeticOf(). Each works on one number of `type`, and throws Unsupported.
[[nodiscard]] Scalar integerOperation(const Opcode& opcode, std::string_view name, Type type);
[[nodiscard]] Scalar floatOperation(const Opcode& opcode, std::string_view name, Type type);
/// Returns null if the instruction is not a bit operation.
[[nodiscard]] Scalar bitOperation(const Opcode& opcode, Type type);
[[nodiscard]] Scalar conversion(const Opcode& opcode);
[[nodiscard]] Arithmetic withCarry(const Opcode& opcode);

} // namespace warplens::ptx
