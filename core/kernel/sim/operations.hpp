#pragma once

#include "core/kernel/sim/machine.hpp"

namespace warplens::trace {

/// What a lane gets from a shuffle, a vote or the like.
struct Outcome {
    Bits value = 0;
    bool predicate = false;
};

/// `members` are those of the lane's mask that are still running.
using Exchange = std::function<Outcome(int lane, Mask members, const std::array<Offering, warpSize>& offerings)>;

/// An instruction, made ready to run.
struct Operation {
    enum class Kind : std::uint8_t {
        Undecoded,
        OnRegisters,
        OnMemory,
        WholeWarp,
        AmongLanes,
        Barrier,
        Branch,
        Call,
        Return,
        Exit
    };

    Kind kind = Kind::Undecoded;
    Handler run;
    Exchange exchange; ///< Null for `bar.warp.sync`.
};

/// Throws ptx::Unsupported.
[[nodiscard]] Operation decode(const ptx::Instruction& instruction, const Catalogue& catalogue);

// Its parts. Each gives null for an instruction that is not of its kind.
[[nodiscard]] Handler commonOperation(const ptx::Instruction& instruction);
[[nodiscard]] Handler memoryOperation(const ptx::Opcode& opcode);
[[nodiscard]] Handler matrixOperation(const ptx::Opcode& opcode, const Catalogue& catalogue);
[[nodiscard]] Exchange exchangeOf(const ptx::Opcode& opcode);

} // namespace warplens::trace
