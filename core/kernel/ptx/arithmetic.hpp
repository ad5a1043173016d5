#pragma once

// The instructions that compute in one thread's registers (PTX ISA, "Instruction Set"). Approximate ones are computed
// as precisely as the host can.

#include "core/kernel/ptx/opcode.hpp"

#include <array>
#include <functional>

namespace warplens::ptx {

/// An instruction's sources in order. The last is the carry flag, unless there are four.
using Inputs = std::array<Bits, 4>;
using Scalar = std::function<Bits(const Inputs&)>;

struct Arithmetic {
    Scalar result;
    Scalar second; ///< The `q` of `p|q`, or else the carry that it leaves. May be null.
};

/// Throws Unsupported for any other instruction.
[[nodiscard]] Arithmetic arithmeticOf(const Opcode& opcode);
/// What `atom`, `red` or `redux` makes of the old value and its one or two sources.
[[nodiscard]] Scalar combinerOf(const Opcode& opcode);

// The parts of arithmeticOf(). Each works on one number of `type`, and throws Unsupported.
[[nodiscard]] Scalar integerOperation(const Opcode& opcode, std::string_view name, Type type);
[[nodiscard]] Scalar floatOperation(const Opcode& opcode, std::string_view name, Type type);
/// Null for an instruction that is none of these.
[[nodiscard]] Scalar bitOperation(const Opcode& opcode, Type type);
[[nodiscard]] Scalar conversion(const Opcode& opcode);
[[nodiscard]] Arithmetic withCarry(const Opcode& opcode);

} // namespace warplens::ptx
