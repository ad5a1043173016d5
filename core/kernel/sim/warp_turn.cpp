#include "core/kernel/sim/warp_turn.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/kernel/sim/barriers.hpp"
#include "core/kernel/sim/calls.hpp"
#include "core/kernel/sim/exchanges.hpp"
#include "core/kernel/sim/observer.hpp"
#include "core/kernel/sim/progress.hpp"
#include "core/kernel/sim/quick_loop.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

using Kind = Operation::Kind;
using State = WarpSplit::State;

constexpr std::int64_t stepsInTurn = 1 << 14;

InputError refusalOf(const Execution& execution, std::string_view reason) {
    std::string text;
    for (const std::string_view word : split(execution.launch.module.textOf(execution.instruction.text), " \t\n")) {
        text += (text.empty() ? "" : " ") + std::string(word);
    }
    return InputError(fmt::format("{}: the instruction '{}' cannot be traced{}{}",
                                  execution.launch.module.lines.nameOf(execution.line()), shortened(text, 120),
                                  reason.empty() ? "" : ", since ", reason),
                      "docs/tracing.md lists the instructions that can be traced");
}

/// Merges the splits that have reconverged, and returns the one that runs next, or null if none can.
WarpSplit* nextSplit(Warp& warp) {
    std::vector<WarpSplit>& splits = warp.splits;
    if (splits.size() == 1 && splits.front().state == State::Ready && splits.front().lanes != 0) {
        return &splits.front();
    }
    for (std::size_t i = 0; i < splits.size(); ++i) {
        for (WarpSplit& other : std::span(splits).subspan(i + 1)) {
            if (other.counter == splits[i].counter && other.state == splits[i].state) {
                splits[i].lanes |= std::exchange(other.lanes, 0);
            }
        }
    }
    std::erase_if(splits, [](const WarpSplit& split) { return split.lanes == 0; });
    WarpSplit* first = nullptr;
    for (WarpSplit& split : splits) {
        split.state = split.state == State::Converging && split.lanes == warp.live ? State::Ready : split.state;
        if (split.state == State::Ready && (first == nullptr || split.counter.isBehind(first->counter))) {
            first = &split;
        }
    }
    return first;
}

/// The rank in its own function at which `split` is no longer behind all other splits that can run.
std::uint32_t endRankOf(const Warp& warp, const WarpSplit& split) {
    const CallContext& context = *split.counter.context;
    std::uint32_t rank = ~0U;
    for (const WarpSplit& other : warp.splits) {
        if (&other != &split && other.state == State::Ready) {
            ProgramCounter counter = other.counter;
            while (counter.context->depth > context.depth) {
                counter = {counter.context->parent, counter.context->callSite};
            }
            rank = counter.context == &context ? std::min(rank, context.code->ranks[counter.at]) : rank;
        }
    }
    return rank;
}

class Turn {
public:
    Turn(LaunchState& launch, Block& block, Warp& warp) : m_launch(launch), m_block(block), m_warp(warp) {}

    void run() {
        for (WarpSplit& split : m_warp.splits) {
            split.state = split.state == State::Yielding ? State::Ready : split.state;
        }
        std::int64_t steps = 0;
        for (WarpSplit* split = nextSplit(m_warp); split != nullptr && steps < stepsInTurn && !m_isOver;
             split = nextSplit(m_warp)) {
            const std::uint32_t endRank = endRankOf(m_warp, *split);
            const std::int64_t quick = runQuickly(m_launch, m_block, m_warp, *split, endRank, stepsInTurn - steps);
            steps += quick;
            m_launch.trace.work.steps += quick;
            m_block.steps += quick;
            if (quick == 0 || endRank == ~0U) {
                step(*split, split->lanes == m_warp.live);
                ++steps;
            }
        }
        m_block.polling.hasProgressed = m_block.polling.hasProgressed || steps >= stepsInTurn;
    }

    /// May add splits, after which `split` is no longer valid.
    void step(WarpSplit& split, bool runsCollective) {
        Execution execution(m_launch, m_block, m_warp, split.counter, split.lanes);
        ++m_launch.trace.work.steps;
        ++m_block.steps;
        try {
            applyGuard(execution);
            if (execution.lanes == 0) {
                ++split.counter.at;
            } else {
                execute(execution, split, runsCollective);
            }
        } catch (const ptx::Unsupported& unsupported) {
            throw refusalOf(execution, unsupported.reason);
        }
    }

private:
    void applyGuard(Execution& execution) const {
        if (const std::optional<ptx::Term>& guard = execution.instruction.guard) {
            m_launch.notify(&ValueObserver::guarding, execution);
            Lanes scratch;
            const Lanes& holds = execution.view(*guard, scratch);
            Mask passing = 0;
            for (int lane = 0; lane < warpSize; ++lane) {
                passing |= static_cast<Mask>(holds[lane] & 1) << lane;
            }
            execution.lanes &= passing;
        }
    }

    void execute(const Execution& execution, WarpSplit& split, bool runsCollective) {
        const Operation& operation = m_launch.program.operationAt(m_launch, split.counter);
        if (operation.kind == Kind::WholeWarp) {
            if (!runsCollective) {
                split.state = State::Converging;
                return;
            }
            m_launch.notify(&Observer::collectiveStarted, execution, operation);
        }
        if (operation.kind != Kind::PerLane || !operation.flow.targets.empty() || !operation.uses.empty()) {
            m_launch.notify(&ValueObserver::executing, execution, operation);
        }
        if (m_block.trial != nullptr && operation.compared) {
            m_block.trial->comparing(execution, operation.flow, *operation.compared);
        }
        if (operation.run) {
            operation.run(execution);
            ++split.counter.at;
            return;
        }
        if (operation.attempt) {
            const bool isDone = operation.attempt(execution);
            split = isDone ? WarpSplit{split.lanes, split.counter.next()}
                           : WarpSplit{split.lanes, split.counter, State::Yielding};
            m_block.polling.hasYielded = m_block.polling.hasYielded || !isDone;
            return;
        }
        // The lanes that the guard leaves out go on by themselves.
        const WarpSplit rest{split.lanes & ~execution.lanes, split.counter.next()};
        split.lanes = execution.lanes;
        steer(execution, operation, split);
        if (rest.lanes != 0) {
            m_warp.splits.push_back(rest);
        }
    }

    void branch(const Execution& execution, WarpSplit& split) {
        const ptx::Term& label = execution.term(0);
        if (label.kind != ptx::Term::Kind::Label) {
            throw ptx::Unsupported("its target is not a label");
        }
        const std::vector<std::uint32_t>& ranks = execution.context.code->ranks;
        // The way back to a loop's head need not be a branch, since code can also fall through to it.
        constexpr int maxBranches = 32;
        if (m_warp.hasPolled &&
            (ranks[label.index] <= ranks[split.counter.at] || ++m_warp.branchesSincePoll > maxBranches)) {
            m_warp.branchesSincePoll = 0;
            m_warp.hasPolled = false;
            m_block.polling.hasYielded = true;
            split.state = State::Yielding;
        }
        split.counter.at = label.index;
    }

    void steer(const Execution& execution, const Operation& operation, WarpSplit& split) {
        if (operation.kind == Kind::Branch) {
            branch(execution, split);
        } else if (operation.kind == Kind::Call) {
            std::vector<WarpSplit> others;
            split = call(execution, others);
            m_warp.splits.insert(m_warp.splits.end(), others.begin(), others.end());
        } else if (operation.kind == Kind::Return && execution.context.depth > 0) {
            split = returnFrom(execution);
        } else if (operation.kind == Kind::Barrier) {
            arriveAtBarrier(execution, operation.barrier);
            split = operation.barrier.waits ? WarpSplit{split.lanes, split.counter, State::AtBarrier}
                                            : WarpSplit{split.lanes, split.counter.next()};
            // The barrier must get to open before the same lanes can arrive again.
            m_isOver = !operation.barrier.waits;
        } else if (operation.kind == Kind::Exchange) {
            offer(execution, operation);
            split.state = State::AtExchange;
            completeExchanges(m_launch, m_block, m_warp);
        } else {
            m_warp.marks[static_cast<std::size_t>(Marker::Return)] |= operation.kind == Kind::Exit ? split.lanes : 0;
            m_warp.live &= ~std::exchange(split.lanes, 0);
            m_block.polling.hasProgressed = true;
            completeExchanges(m_launch, m_block, m_warp);
        }
    }

    LaunchState& m_launch;
    Block& m_block;
    Warp& m_warp;
    bool m_isOver = false;
};

} // namespace

void takeTurn(LaunchState& launch, Block& block, Warp& warp) {
    throwIfCancelled();
    Turn(launch, block, warp).run();
}

bool forceCollectives(LaunchState& launch, Block& block, Warp& warp) {
    const auto waiting = std::ranges::find(warp.splits, State::Converging, &WarpSplit::state);
    if (waiting == warp.splits.end()) {
        return false;
    }
    waiting->state = State::Ready;
    Turn(launch, block, warp).step(*waiting, true);
    return true;
}

} // namespace warplens::trace
