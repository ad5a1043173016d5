#pragma once

// Where threads wait for each other: barriers within a block, and exchanges within a warp.

#include "core/kernel/sim/program.hpp"

namespace warplens::trace {

/// The lanes bring their values and their mask. The caller sets their strand waiting.
void offer(const Execution& execution, const Operation& operation);
/// Lets go of the lanes whose partners have all come, or have left the kernel.
void completeExchanges(Program& program, Warp& warp);

/// The 16 barriers of the block that is running.
class Barriers {
public:
    Barriers(Machine& machine, Program& program, std::span<Warp> warps)
        : m_machine(machine), m_program(program), m_warps(warps) {}

    /// False for `bar.arrive`, after which the lanes go on.
    [[nodiscard]] bool arrive(const Execution& execution);
    /// Opens those that are complete.
    void open();
    /// For when no thread can run.
    [[noreturn]] void reportDeadlock();

private:
    struct Barrier {
        std::array<Mask, warpSize> arrived{}; ///< For each warp.
        Bits expected = 0;                    ///< 0 for all threads.
        Known known;
        bool isInUse = false;
    };

    struct Waiting {
        Warp* warp;
        Strand* strand;
    };

    [[nodiscard]] bool isComplete(const Barrier& barrier) const;
    [[nodiscard]] std::vector<Waiting> waitingAt(const Barrier& barrier) const;
    void checkDivergence(std::span<const Waiting> waiting);
    void reportApart(const Waiting& one, const Waiting& other, std::string_view consequence);
    void giveResults(std::span<const Waiting> waiting);

    Machine& m_machine;
    Program& m_program;
    std::span<Warp> m_warps;
    std::array<Barrier, 16> m_barriers;
};

} // namespace warplens::trace
