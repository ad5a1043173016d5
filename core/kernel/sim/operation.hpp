#pragma once

// An instruction after decoding: what runs it, and what an observer needs to know about it.

#include "core/kernel/ptx/arithmetic.hpp"
#include "core/kernel/sim/lanes.hpp"

#include <functional>

namespace warplens::trace {

struct Execution;
struct MatrixProduct;

using Handler = std::function<void(const Execution&)>;

/// What one lane brings to an exchange. An exchange is a collective that takes a mask of lanes, such as a shuffle or a
/// vote.
struct ExchangeInput {
    std::array<Bits, 3> values{};
    Mask members = 0; ///< The lane's `membermask` operand.
};
using ExchangeInputs = std::array<ExchangeInput, warpSize>;

/// What a lane gets from an exchange.
struct ExchangeResult {
    Bits value = 0;
    bool predicate = false;
    Mask sources = 0; ///< The lanes whose values the result depends on. A shuffle may name a lane that takes no part.
};

/// Computes one lane's result of an exchange. `present` has those members of the lane's mask that are still running.
using ExchangeRule = std::function<ExchangeResult(int lane, Mask present, const ExchangeInputs& exchangeInputs)>;

/// Which bits of an instruction's sources reach which bits of its results.
struct DataFlow {
    enum class Rule : std::uint8_t {
        Mixes,    ///< Any bit of a source may affect any bit of the result.
        Copies,   ///< Bits are copied, as by `mov` and `shfl`. Several sources or targets are parts of `partBits` each.
        Bitwise,  ///< Each bit of the result depends on the same bit of the sources.
        Carries,  ///< A bit affects its own position and all higher ones, as in an addition.
        Scales,   ///< Like Carries, but for a product, in which a factor of 0 hides the other factor.
        Divides,  ///< Like Mixes, and the result is also undefined if the second source is 0.
        Shifts,   ///< The bits of the first source are moved, in a way that the other sources decide.
        Permutes, ///< The bits of the first two sources are moved, in a way that the others decide.
        Selects,  ///< The third source chooses the first or the second.
        Pairwise, ///< The two halves, of `partBits` each, do not affect each other.
        PacksPair, ///< The first source becomes the upper half, and the second the lower.
        Ballot,    ///< Each lane gives one bit of the result.
    };

    Rule rule = Rule::Mixes;
    std::vector<ptx::Term> sources;
    std::vector<ptx::Term> targets;
    int partBits = 0;    ///< The width of one number among the sources. It is 1 for a predicate.
    ptx::Scalar compute; ///< Computes the instruction's result from one lane's sources.
    std::shared_ptr<const MatrixProduct> product; ///< Takes the place of the rule for `mma` and `wmma.mma`.
};

/// The modifiers of `bar` and `barrier`.
struct BarrierModifiers {
    enum class Reduction : std::uint8_t { None, Count, All, Any };

    bool waits = true;     ///< False for `bar.arrive`.
    bool isAligned = true; ///< True if all threads must execute the very same instruction.
    Reduction reduction = Reduction::None;
};

/// A decoded instruction, ready to run.
struct Operation {
    enum class Kind : std::uint8_t {
        Undecoded,
        PerLane,   ///< Each lane runs it for itself.
        WholeWarp, ///< A collective that all lanes run together, such as `mma`.
        Exchange,  ///< A collective that waits for the lanes of a mask.
        Barrier,
        Branch,
        Call,
        Return,
        Exit
    };

    Kind kind = Kind::Undecoded;
    Handler run;
    DataFlow flow; ///< How values flow from sources to targets. It has no targets if they are loaded from memory.
    ExchangeRule exchange; ///< Computes the result of an Exchange. It is null for `bar.warp.sync`.
    BarrierModifiers barrier;
    /// Takes the place of `run` in an instruction that may have to wait. It is tried until it returns true.
    std::function<bool(const Execution&)> attempt;
    std::vector<ptx::Term> uses;       ///< Operands outside `flow` that decide where an engine reads or writes.
    std::optional<ptx::Type> compared; ///< For `setp`, the type in which the distance between its sources is measured.
};

} // namespace warplens::trace
