#pragma once

// The state of the interpreter, as its instructions see it.

#include "core/kernel/ptx/opcode.hpp"
#include "core/kernel/trace/launch.hpp"
#include "core/kernel/sim/races.hpp"

#include <functional>

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

class Tracker;

using Lanes = std::array<Bits, warpSize>;

/// A function together with the calls that led to it. Lanes in one context have their registers in the same rows.
struct Context {
    std::uint32_t function = 0;
    std::uint32_t parent = 0;
    std::uint32_t callSite = 0; ///< An instruction of the parent.
    std::uint32_t depth = 0;
    std::uint32_t firstRegister = 0;
    std::int64_t frameStart = 0;
    std::int64_t frameEnd = 0;
    std::int32_t line = 0; ///< Of the innermost of those calls that is in the user's file.
    std::uint32_t number = 0;
};

/// Lanes of a warp that are at the same place.
struct Strand {
    enum class State : std::uint8_t {
        Ready,
        Yielding, ///< It has polled in vain, so all others go first.
        AtBarrier,
        AtExchange, ///< A shuffle, a vote or the like, which waits for the lanes of a mask.
        Gathering,  ///< At an instruction that the whole warp executes as one.
    };

    Mask lanes = 0;
    std::uint32_t context = 0;
    std::uint32_t at = 0;
    State state = State::Ready;
};

/// What a lane brings to an exchange.
struct Offering {
    std::array<Bits, 3> values{};
    Mask members = 0;
};

struct Warp {
    std::uint32_t number = 0;
    Mask launched = 0;
    Mask live = 0;
    Mask returned = 0; ///< The lanes that left by a `return` statement.
    bool hasPolled = false;
    std::vector<Strand> strands;
    std::vector<Lanes> registers;
    std::array<std::vector<std::uint8_t>, warpSize> stacks;
    std::array<Offering, warpSize> offerings;
    std::array<std::uint8_t, warpSize> barriers{}; ///< The one at which each lane last arrived.
};

/// Thrown after a finding that the run cannot get past.
class Halt : public std::exception {};

struct Machine {
    Machine(const ptx::Module& program, const Setup& given, const Catalogue& atoms, bool checksRaces);

    [[nodiscard]] Time now() const { return static_cast<Time>(trace.accesses.size()); }
    /// Of a variable or a function, as `mov` gives it.
    [[nodiscard]] Bits addressOf(const ptx::Term& term) const;

    const ptx::Module& module;
    const Setup& setup;
    const Catalogue& catalogue;
    Trace trace;
    Ordering ordering;
    std::optional<RaceChecker> races;
    Tracker* tracker = nullptr;
    bool isReversed = false;

    std::uint32_t block = 0;
    std::uint32_t barriers = 0;
    std::int64_t steps = 0;
    std::vector<std::uint8_t> shared;
};

/// One instruction that some lanes of a warp are executing.
struct Execution {
    Machine& machine;
    Warp& warp;
    const Context& context;
    const ptx::Instruction& instruction;
    Mask lanes;

    /// Throws Unsupported if there is no such argument.
    [[nodiscard]] const ptx::Argument& argument(std::size_t place) const;
    [[nodiscard]] const ptx::Term& term(std::size_t place, std::size_t part = 0) const;

    [[nodiscard]] Lanes read(const ptx::Term& source) const;
    /// Only the executing lanes are written.
    void write(const ptx::Term& target, const Lanes& values) const;
    /// The generic address of an argument in brackets.
    [[nodiscard]] Lanes addressesOf(std::size_t place, Space space) const;

    [[nodiscard]] std::int32_t line() const { return instruction.line > 0 ? instruction.line : context.line; }
    [[nodiscard]] std::uint32_t threadOf(int lane) const { return warp.number * warpSize + lane; }
    [[nodiscard]] std::uint32_t site() const {
        return static_cast<std::uint32_t>(instruction.text.begin) + context.number * 0x9E3779B1U;
    }
    /// A finding about the first lane, which ends the run.
    [[noreturn]] void halt(Finding::Kind kind, const std::string& what) const;
};

using Handler = std::function<void(const Execution&)>;

} // namespace warplens::trace
