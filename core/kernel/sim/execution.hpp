#pragma once

#include "core/kernel/sim/state.hpp"

namespace warplens::trace {

/// One instruction that some lanes of a warp are executing.
struct Execution {
    Execution(LaunchState& ofLaunch, Block& ofBlock, Warp& ofWarp, ProgramCounter at, Mask executing)
        : launch(ofLaunch), block(ofBlock), warp(ofWarp), counter(at), context(*at.context),
          instruction(at.instruction()), lanes(executing) {}

    /// The same instruction for other lanes.
    [[nodiscard]] Execution only(Mask some) const { return {launch, block, warp, counter, some}; }

    /// Throws ptx::Unsupported if there is no such argument.
    [[nodiscard]] const ptx::Argument& argument(std::size_t place) const;
    [[nodiscard]] const ptx::Term& term(std::size_t place, std::size_t part = 0) const;

    /// The register itself, or else `scratch` filled with the term's value.
    [[nodiscard]] const Lanes& view(const ptx::Term& source, Lanes& scratch) const {
        if (source.kind == ptx::Term::Kind::Register && source.value == 0 && !source.isNegated) {
            return warp.registers[rowOf(source)];
        }
        evaluate(source, scratch);
        return scratch;
    }
    [[nodiscard]] Lanes read(const ptx::Term& source) const;
    /// Only the executing lanes are written.
    void write(const ptx::Term& target, const Lanes& values) const;
    /// The generic address of an argument in brackets.
    [[nodiscard]] Lanes addressesOf(std::size_t place, Space space) const;
    /// A register's place in Warp::registers.
    [[nodiscard]] std::size_t rowOf(const ptx::Term& reg) const {
        return std::size_t{context.firstRegister} + reg.index;
    }

    [[nodiscard]] std::int32_t line() const { return instruction.line > 0 ? instruction.line : context.line; }
    /// Equal for two executions of one instruction through the same calls, in any run.
    [[nodiscard]] Bits site() const { return hashed(context.hash, counter.at); }
    [[nodiscard]] int firstLane() const { return std::countr_zero(lanes); }
    [[nodiscard]] ThreadId threadOf(int lane) const { return {block.number, warp.number * warpSize + lane}; }

    /// A finding on this line, now, about a lane. It has no message yet.
    [[nodiscard]] Finding findingOf(Finding::Kind kind, int lane) const {
        return {.kind = kind, .line = line(), .thread = threadOf(lane), .access = launch.accesses};
    }
    /// Reports a finding about the first lane. `what` follows the thread's name.
    void report(Finding::Kind kind, std::string_view what) const;
    /// Does the same, and ends the run.
    [[noreturn]] void halt(Finding::Kind kind, std::string_view what) const;

    LaunchState& launch;
    Block& block;
    Warp& warp;
    ProgramCounter counter;
    const CallContext& context;
    const ptx::Instruction& instruction;
    Mask lanes;

private:
    void evaluate(const ptx::Term& source, Lanes& values) const;
};

} // namespace warplens::trace
