#pragma once

// An instruction after decoding: what runs it, and what an observer needs to know about it.

#include "core/kernel/ptx/arithmetic.hpp"
#include "core/kernel/trace/trace.hpp"

#include <functional>

namespace warplens::trace {

struct Execution;
struct MatrixProduct;

/// A register's value in each lane of a warp.
using Lanes = std::array<Bits, warpSize>;
inline constexpr Mask allLanes = ~Mask{0};

[[nodiscard]] constexpr Mask maskOf(int lane) {
    return Mask{1} << lane;
}

using Handler = std::function<void(const Execution&)>;

/// What a lane brings to an exchange, which is a shuffle, a vote or the like.
struct ExchangeInput {
    std::array<Bits, 3> values{};
    Mask members = 0; ///< Its `membermask`.
};
using ExchangeInputs = std::array<ExchangeInput, warpSize>;

/// What a lane gets from an exchange.
struct ExchangeResult {
    Bits value = 0;
    bool predicate = false;
    Mask sources = 0; ///< The lanes whose values it draws on. A shuffle may name one that takes no part.
};

/// `present` are the members of the lane's mask that are still running.
using ExchangeRule = std::function<ExchangeResult(int lane, Mask present, const ExchangeInputs& exchangeInputs)>;

/// Which bits of an instruction's sources reach which bits of its results.
struct DataFlow {
    enum class Rule : std::uint8_t {
        Mixes,     ///< Any bit may reach any other.
        Copies,    ///< `mov` and `shfl`. Several sources, or several targets, are parts of `partBits` each.
        Bitwise,   ///< Each bit of the result depends on the same bit of the sources.
        Carries,   ///< A bit reaches its own place and those above it.
        Scales,    ///< The same for a product, in which a factor of 0 hides the other.
        Divides,   ///< As Mixes, and the result is undefined if the second source is 0.
        Shifts,    ///< The bits of the first source are moved about, as the others say.
        Permutes,  ///< The bits of the first two are.
        Selects,   ///< The third source chooses the first or the second.
        Pairwise,  ///< The two halves, of `partBits` each, stay apart.
        PacksPair, ///< The first source becomes the upper half, and the second the lower.
        Ballot,    ///< Each lane gives one bit.
    };

    Rule rule = Rule::Mixes;
    std::vector<ptx::Term> sources;
    std::vector<ptx::Term> targets;
    int partBits = 0;                             ///< Of one number among its sources: 1 for a predicate.
    ptx::Scalar compute;                          ///< The instruction itself, on one lane's sources.
    std::shared_ptr<const MatrixProduct> product; ///< For `mma` and `wmma.mma`, in place of the rule.
};

/// The modifiers of `bar` and `barrier`.
struct BarrierModifiers {
    enum class Reduction : std::uint8_t { None, Count, All, Any };

    bool waits = true;     ///< False for `bar.arrive`.
    bool isAligned = true; ///< All threads must execute the same instruction.
    Reduction reduction = Reduction::None;
};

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
    DataFlow flow;         ///< It has no targets if they are loaded from memory.
    ExchangeRule exchange; ///< Null for `bar.warp.sync`.
    BarrierModifiers barrier;
};

} // namespace warplens::trace
