#pragma once

#include "core/kernel/sim/state.hpp"

namespace warplens::trace {

/// One instruction that some lanes of a warp are executing.
struct Execution {
    Execution(LaunchState& ofLaunch, Block& ofBlock, Warp& ofWarp, ProgramCounter at, Mask executing)
        : launch(ofLaunch), block(ofBlock), warp(ofWarp), counter(at), context(*at.context),
          instruction(at.instruction()), lanes(executing) {}

    /// The same instruction, as executed by the lanes `some`.
    [[nodiscard]] Execution only(Mask some) const { return {launch, block, warp, counter, some}; }

    /// One argument of the instruction. Throws ptx::Unsupported if there is no such argument.
    [[nodiscard]] const ptx::Argument& argument(std::size_t place) const;
    [[nodiscard]] const ptx::Term& term(std::size_t place, std::size_t part = 0) const;

    /// The value of a term in every lane. A plain register is not copied, and anything else is evaluated into
    /// `scratch`.
    [[nodiscard]] const Lanes& view(const ptx::Term& source, Lanes& scratch) const {
        if (source.kind == ptx::Term::Kind::Register && source.value == 0 && !source.isNegated) {
            return warp.registers.lanes(rowOf(source));
        }
        evaluate(source, scratch);
        return scratch;
    }
    [[nodiscard]] Lanes read(const ptx::Term& source) const;
    /// Writes `values` to a register, in the executing lanes only.
    void write(const ptx::Term& target, const Lanes& values) const;
    /// Each lane's generic address for an argument in brackets.
    [[nodiscard]] Lanes addressesOf(std::size_t place, Space space) const;
    /// The index of a register in Warp::registers.
    [[nodiscard]] std::size_t rowOf(const ptx::Term& reg) const {
        return std::size_t{context.firstRegister} + reg.index;
    }

    [[nodiscard]] std::int32_t line() const { return instruction.line > 0 ? instruction.line : context.line; }
    /// Identifies the instruction together with the chain of calls that led to it. It is the same in every run.
    [[nodiscard]] Bits site() const { return hashed(context.hash, counter.at); }
    [[nodiscard]] int firstLane() const { return std::countr_zero(lanes); }
    [[nodiscard]] ThreadId threadOf(int lane) const { return {block.number, warp.number * warpSize + lane}; }

    /// Starts a finding about one lane, at this line and this point of the run. The caller adds its message.
    [[nodiscard]] Finding findingOf(Finding::Kind kind, int lane) const {
        return {.kind = kind, .line = line(), .thread = threadOf(lane), .access = block.accesses};
    }
    /// Reports a finding about the first executing lane. Its message is the thread's name followed by `what`.
    void report(Finding::Kind kind, std::string_view what) const;
    /// Reports a finding as report() does, and then ends the run by throwing Halt.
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
