#pragma once

#include "core/kernel/sim/formulas.hpp"
#include "core/kernel/sim/registers.hpp"

namespace warplens::trace {

struct CallContext;

/// The form in which the simulator's inner loop runs the commonest instructions. It covers only their ordinary case, in
/// which no observer has anything to learn. All else is left to the instruction's Operation.
struct QuickStep {
    enum class Kind : std::uint8_t {
        None,
        Compute,
        Copy,
        Compare, ///< A Compute that a block's ProgressTrial wants to see.
        Branch,
        LoadFrame, ///< A load from a fixed offset in the frame, which is the first source.
        StoreFrame,
        LoadPointer, ///< A load through a pointer, if that leads into the stack.
        StorePointer
    };

    /// A register plus a constant. A mere constant has RegisterFile::zeroRow.
    struct Source {
        std::uint32_t row = RegisterFile::zeroRow;
        std::uint32_t frameMask = 0; ///< All ones if the row counts from the first register of the frame.
        Bits addend = 0;
    };

    Kind kind = Kind::None;
    Formula formula = Formula::Add;
    std::uint8_t bytes = 0; ///< Of a load or a store, whose sources are its address and its value.
    bool isSigned = false;
    bool isSimple = false; ///< True for a Compute, Copy or Compare that has no guard and cannot fail.
    bool hasGuard = false;
    bool isGuardNegated = false;
    std::uint32_t guard = 0;
    std::uint32_t target = 0; ///< A register of the frame, or the instruction that a branch leads to.
    std::uint32_t rank = 0;   ///< As in DecodedFunction::ranks.
    std::array<Source, 3> sources;
    /// If this is set, the step holds only in that context, because it has the tag of one frame's variable.
    const CallContext* onlyIn = nullptr;
};

} // namespace warplens::trace
