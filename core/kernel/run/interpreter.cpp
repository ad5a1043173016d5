#include "core/kernel/run/interpreter.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/sim/meetings.hpp"
#include "core/kernel/sim/tracker.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

using State = Strand::State;

constexpr std::int64_t stepsInTurn = 1 << 14;
constexpr std::int64_t mostAccesses = std::int64_t{1} << 25; ///< Of single lanes.
constexpr std::int64_t mostWarpAccesses = std::int64_t{1} << 22;
constexpr std::int64_t blocksOfSteps = 16; ///< A whole run may take the steps of so many blocks.

/// How much of the log's room is used, from 0 to 1.
double shareOfLog(const Trace& trace) {
    return std::max({static_cast<double>(trace.offsets.size()) / mostAccesses,
                     static_cast<double>(trace.accesses.size()) / mostWarpAccesses,
                     static_cast<double>(trace.written.size()) / (8 * mostAccesses)});
}

[[noreturn]] void refuseLaunch(std::string_view why) {
    throw InputError(fmt::format("the launch is too large to trace: {}", why),
                     "trace a smaller problem: a few blocks show the same pattern");
}

class BlockRun {
public:
    BlockRun(Machine& machine, Program& program, std::span<Warp> warps)
        : m_machine(machine), m_program(program), m_warps(warps), m_barriers(machine, program, warps),
          m_firstStep(machine.steps), m_firstShare(shareOfLog(machine.trace)) {
        const std::int64_t threads = machine.trace.block.count();
        machine.barriers = 0;
        machine.shared.assign(machine.setup.sharedBytes, 0);
        machine.ordering.startBlock(machine.block, threads);
        for (std::uint32_t number = 0; Warp & warp : warps) {
            warp.number = number++;
            warp.live = warp.launched =
                ~Mask{0} >> std::max<std::int64_t>(0, std::int64_t{number} * warpSize - threads);
            warp.returned = 0;
            warp.strands = {Strand{warp.live}};
            program.enterKernel(warp);
        }
    }

    void run() {
        while (std::ranges::any_of(m_warps, [](const Warp& warp) { return warp.live != 0; })) {
            const std::int64_t before = m_machine.steps;
            for (std::size_t i = 0; i < m_warps.size(); ++i) {
                takeTurn(m_warps[m_machine.isReversed ? m_warps.size() - 1 - i : i]);
                m_barriers.open();
            }
            if (m_machine.steps == before) {
                m_barriers.reportDeadlock();
            }
        }
    }

private:
    /// Joins the strands that have met, and gives the one that runs next, if any can.
    Strand* next(Warp& warp) {
        std::vector<Strand>& strands = warp.strands;
        for (std::size_t i = 0; i < strands.size(); ++i) {
            for (Strand& other : std::span(strands).subspan(i + 1)) {
                if (other.context == strands[i].context && other.at == strands[i].at &&
                    other.state == strands[i].state) {
                    strands[i].lanes |= std::exchange(other.lanes, 0);
                }
            }
        }
        std::erase_if(strands, [](const Strand& strand) { return strand.lanes == 0; });
        Strand* first = nullptr;
        for (Strand& strand : strands) {
            strand.state = strand.state == State::Gathering && strand.lanes == warp.live ? State::Ready : strand.state;
            first = strand.state == State::Ready && (first == nullptr || m_program.isBehind(strand, *first)) ? &strand
                                                                                                             : first;
        }
        return first;
    }

    void takeTurn(Warp& warp) {
        throwIfCancelled();
        for (Strand& strand : warp.strands) {
            strand.state = strand.state == State::Yielding ? State::Ready : strand.state;
        }
        m_isTurnOver = false;
        for (const std::int64_t end = m_machine.steps + stepsInTurn; m_machine.steps < end && !m_isTurnOver;
             ++m_machine.steps) {
            const bool isWhole = warp.strands.size() == 1 && warp.strands.front().state == State::Ready &&
                                 warp.strands.front().lanes != 0;
            Strand* const strand = isWhole ? &warp.strands.front() : next(warp);
            if (strand == nullptr) {
                break;
            }
            stepOrExplain(warp, *strand);
        }
        const Strand* const running = next(warp);
        const auto yielding = std::ranges::find(warp.strands, State::Yielding, &Strand::state);
        if (running != nullptr || yielding != warp.strands.end()) {
            requireBudget(m_program.executionOf(warp, running != nullptr ? *running : *yielding));
        } else if (!warp.strands.empty()) {
            requireBudget(m_program.executionOf(warp, warp.strands.front()));
        }
    }

    void requireBudget(const Execution& execution) const {
        const std::int64_t steps = m_machine.steps - m_firstStep;
        const double share = shareOfLog(m_machine.trace);
        if (steps > m_machine.setup.launch.maxSteps) {
            execution.halt(
                Finding::Kind::StepLimit,
                fmt::format("is still running after {} instructions of its block, so this loop may be endless", steps));
        }
        if (share - m_firstShare > 0.5) {
            execution.halt(Finding::Kind::StepLimit,
                           fmt::format("is still running after {} accesses, so this loop may be endless",
                                       m_machine.trace.offsets.size()));
        }
        if (share > 1) {
            refuseLaunch(
                fmt::format("it makes more than {} accesses, or {} of whole warps", mostAccesses, mostWarpAccesses));
        }
    }

    void stepOrExplain(Warp& warp, Strand& strand) {
        const Execution execution = m_program.executionOf(warp, strand);
        const auto explain = [&] {
            std::string text;
            for (const std::string_view word : split(m_machine.module.textOf(execution.instruction.text), " \t\n")) {
                text += (text.empty() ? "" : " ") + std::string(word);
            }
            return InputError(
                fmt::format("line {}: the instruction '{}' cannot be traced", execution.line(), shortened(text, 120)),
                holds(text, "%envreg") ? "it synchronizes a whole grid; trace each phase as a launch"
                                       : "docs/tracing.md lists what can");
        };
        try {
            step(execution, strand);
        } catch (const ptx::Unsupported&) {
            throw explain();
        } catch (const std::out_of_range&) {
            throw explain(); // Its operands are too few for its shape.
        }
    }

    /// May add strands, after which `strand` is no longer valid.
    void step(Execution execution, Strand& strand) {
        if (const std::optional<ptx::Term>& guard = execution.instruction.guard) {
            const Lanes holds = execution.read(*guard);
            execution.lanes = lanesWhere(strand.lanes, [&](int lane) { return (holds[lane] & 1) != 0; });
        }
        if (execution.lanes == 0) {
            ++strand.at;
            return;
        }
        const Operation& operation = m_program.operationAt(strand);
        if (operation.kind == Operation::Kind::OnRegisters || operation.kind == Operation::Kind::OnMemory ||
            (operation.kind == Operation::Kind::WholeWarp && strand.lanes == execution.warp.live)) {
            operation.run(execution);
            if (m_machine.tracker != nullptr && operation.kind == Operation::Kind::OnRegisters) {
                m_machine.tracker->combine(execution);
            }
            ++strand.at;
            return;
        }
        // The lanes that the guard leaves out go on by themselves.
        const Strand rest{strand.lanes & ~execution.lanes, strand.context, strand.at + 1};
        strand.lanes = execution.lanes;
        steer(execution, operation, strand);
        if (rest.lanes != 0) {
            execution.warp.strands.push_back(rest);
        }
    }

    void branch(const Execution& execution, Strand& strand) {
        const ptx::Term& label = execution.term(0);
        if (label.kind != ptx::Term::Kind::Label) {
            throw ptx::Unsupported();
        }
        if (m_program.jumpsBack(strand, label.index) && std::exchange(execution.warp.hasPolled, false)) {
            strand.state = State::Yielding;
        }
        strand.at = label.index;
    }

    void steer(const Execution& execution, const Operation& operation, Strand& strand) {
        using Kind = Operation::Kind;
        Warp& warp = execution.warp;
        if (operation.kind == Kind::Branch) {
            branch(execution, strand);
        } else if (operation.kind == Kind::Call) {
            const std::vector<Strand> called = m_program.call(execution, strand);
            strand = called.front();
            warp.strands.insert(warp.strands.end(), called.begin() + 1, called.end());
        } else if (operation.kind == Kind::Return && execution.context.depth > 0) {
            strand = m_program.returnFrom(execution);
        } else if (operation.kind == Kind::WholeWarp) {
            strand.state = State::Gathering;
        } else if (operation.kind == Kind::Barrier) {
            const bool waits = m_barriers.arrive(execution);
            strand.state = waits ? State::AtBarrier : State::Ready;
            strand.at += waits ? 0 : 1;
            m_isTurnOver = !waits;
        } else if (operation.kind == Kind::AmongLanes) {
            offer(execution, operation);
            strand.state = State::AtExchange;
            completeExchanges(m_program, warp);
        } else {
            warp.returned |= operation.kind == Kind::Exit ? strand.lanes : 0;
            warp.live &= ~std::exchange(strand.lanes, 0);
            completeExchanges(m_program, warp);
        }
    }

    Machine& m_machine;
    Program& m_program;
    std::span<Warp> m_warps;
    Barriers m_barriers;
    std::int64_t m_firstStep;
    double m_firstShare;
    bool m_isTurnOver = false;
};

/// Refuses early if the blocks so far promise far too much.
void requireRoom(const Machine& machine, std::int64_t blocksDone, std::int64_t blocks) {
    const std::int64_t mostSteps = blocksOfSteps * machine.setup.launch.maxSteps;
    const double used =
        std::max(shareOfLog(machine.trace), static_cast<double>(machine.steps) / static_cast<double>(mostSteps));
    const double expected = used * static_cast<double>(blocks) / static_cast<double>(blocksDone);
    if (blocksDone < blocks && (used > 1 || (used > 1.0 / 32 && blocksDone > 1 && expected > 4))) {
        refuseLaunch(fmt::format(
            "after {} of {} blocks it has made {} accesses in {} instructions, and the limits are {} and {}",
            blocksDone, blocks, machine.trace.offsets.size(), machine.steps, mostAccesses, mostSteps));
    }
}

} // namespace

Trace run(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue, const RunOptions& options) {
    Machine machine(module, setup, catalogue, options.checksRaces);
    machine.isReversed = options.isReversed;
    Program program(machine);
    std::vector<Warp> warps((setup.launch.block.count() + warpSize - 1) / warpSize);
    const std::int64_t blocks = options.onlyBlock ? 1 : setup.launch.grid.count();
    std::optional<Tracker> tracker;
    if (options.provenance != nullptr) {
        machine.tracker = &tracker.emplace(*options.provenance, warps.size());
    }
    for (std::int64_t done = 0; done < blocks && machine.trace.isComplete;) {
        machine.block =
            static_cast<std::uint32_t>(options.onlyBlock.value_or(options.isReversed ? blocks - 1 - done : done));
        try {
            BlockRun(machine, program, warps).run();
            requireRoom(machine, ++done, blocks);
        } catch (const Halt&) {
            machine.trace.isComplete = false;
        }
        if (machine.races) {
            machine.races->finishBlock();
        }
        if (options.progress) {
            options.progress(done);
        }
    }
    return std::move(machine.trace);
}

} // namespace warplens::trace
