#include "core/kernel/sim/exchanges.hpp"

#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/observer.hpp"

namespace warplens::trace {
namespace {

using State = WarpSplit::State;

/// Its operands are the destination, up to three values, and the mask.
Operation exchangeOf(const Decoding& decoding, ExchangeRule exchange) {
    DataFlow flow{.rule = decoding.rule, .targets = decoding.terms(0)};
    for (std::size_t place = 1; place + 1 < decoding.instruction.arguments.size(); ++place) {
        flow.sources.push_back(decoding.terms(place).front());
    }
    if (flow.sources.size() > ExchangeInput().values.size() || flow.targets.size() > 2) {
        throw ptx::Unsupported("it has too many operands");
    }
    return {Operation::Kind::Exchange, {}, std::move(flow), std::move(exchange)};
}

/// The lanes of a split whose partners have all arrived. Lanes are partners if they are at the same kind of instruction
/// with the same mask, wherever in the code each of them executes it.
Mask readyLanesOf(const Warp& warp, const WarpSplit& split) {
    Mask elsewhere = 0;
    for (const WarpSplit& other : warp.splits) {
        const bool isAlike = &other != &split && other.state == State::AtExchange &&
                             other.counter.instruction().opcode == split.counter.instruction().opcode;
        elsewhere |= isAlike ? other.lanes : 0;
    }
    return lanesWhere(split.lanes, [&](int lane) {
        const Mask members = warp.exchangeInputs[lane].members;
        const Mask awaited = members & warp.live & ~split.lanes;
        return lanesWhere(awaited & elsewhere,
                          [&](int other) { return warp.exchangeInputs[other].members == members; }) == awaited;
    });
}

void synchronize(const Execution& execution) {
    for (Mask left = execution.lanes; left != 0;) {
        const int lane = std::countr_zero(left);
        const Mask members = execution.warp.exchangeInputs[lane].members;
        execution.launch.notify(&Observer::warpSynchronized, execution, members);
        left &= ~lanesWhere(left, [&](int other) { return execution.warp.exchangeInputs[other].members == members; });
    }
}

void exchange(const Execution& execution, const Operation& operation) {
    const Warp& warp = execution.warp;
    std::array<ExchangeResult, warpSize> outcomes;
    std::array<Lanes, 2> results{};
    forEachLane(execution.lanes, [&](int lane) {
        outcomes[lane] = operation.exchange(lane, warp.exchangeInputs[lane].members & warp.live, warp.exchangeInputs);
        results[0][lane] = outcomes[lane].value;
        results[1][lane] = outcomes[lane].predicate ? 1 : 0;
    });
    for (std::size_t part = 0; part < operation.flow.targets.size(); ++part) {
        execution.write(operation.flow.targets[part], results[part]);
    }
    execution.launch.notify(&ValueObserver::exchanged, execution, operation, outcomes);
}

} // namespace

/// PTX ISA, "shfl.sync". From a lane that takes no part the value is undefined; Hopper gives 0 for one that has left.
Operation decoders::shuffle(const Decoding& decoding) {
    const std::size_t mode = decoding.opcode.choice({"up", "down", "bfly", "idx"}).value_or(3);
    return exchangeOf(decoding, [mode](int lane, Mask present, const ExchangeInputs& exchangeInputs) {
        const auto [value, selector, clamp] = exchangeInputs[lane].values;
        const auto distance = static_cast<int>(selector & 31);
        const auto segment = static_cast<int>(clamp >> 8 & 31);
        const int bound = (lane & segment) | (static_cast<int>(clamp & 31) & ~segment);
        const int source = std::array{lane - distance, lane + distance, lane ^ distance,
                                      (lane & segment) | (distance & ~segment)}[mode];
        if (mode == 0 ? source < bound : source > bound) {
            return ExchangeResult{value, false, maskOf(lane)};
        }
        return ExchangeResult{(present & maskOf(source)) != 0 ? exchangeInputs[source].values[0] : 0, true,
                              maskOf(source)};
    });
}

Operation decoders::vote(const Decoding& decoding) {
    const std::size_t mode = decoding.opcode.choice({"ballot", "all", "any", "uni"}).value_or(0);
    return exchangeOf(decoding, [mode](int, Mask present, const ExchangeInputs& exchangeInputs) {
        const Mask ayes = lanesWhere(present, [&](int lane) { return (exchangeInputs[lane].values[0] & 1) != 0; });
        const bool holds = std::array{false, ayes == present, ayes != 0, ayes == 0 || ayes == present}[mode];
        return ExchangeResult{mode == 0 ? ayes : static_cast<Mask>(holds), false, present};
    });
}

Operation decoders::match(const Decoding& decoding) {
    return exchangeOf(decoding, [type = decoding.opcode.type(), needsAll = decoding.opcode.has("all")](
                                    int lane, Mask present, const ExchangeInputs& exchangeInputs) {
        const Mask alike = lanesWhere(present, [&](int other) {
            return type.extended(exchangeInputs[other].values[0] ^ exchangeInputs[lane].values[0]) == 0;
        });
        return ExchangeResult{needsAll && alike != present ? 0 : alike, alike == present, present};
    });
}

Operation decoders::reduce(const Decoding& decoding) {
    return exchangeOf(decoding, [combine = ptx::combinerOf(decoding.opcode)](int lane, Mask present,
                                                                             const ExchangeInputs& exchangeInputs) {
        ExchangeResult outcome{exchangeInputs[lane].values[0], false, present};
        forEachLane(present & ~maskOf(lane),
                    [&](int other) { outcome.value = combine({outcome.value, exchangeInputs[other].values[0]}); });
        return outcome;
    });
}

Operation decoders::elect(const Decoding& decoding) {
    return exchangeOf(decoding, [](int lane, Mask present, const ExchangeInputs&) {
        return ExchangeResult{static_cast<Bits>(std::countr_zero(present)), lane == std::countr_zero(present)};
    });
}

void offer(const Execution& execution, const Operation& operation) {
    ExchangeInputs& exchangeInputs = execution.warp.exchangeInputs;
    const Lanes members = execution.read(execution.term(execution.instruction.arguments.size() - 1));
    forEachLane(execution.lanes, [&](int lane) { exchangeInputs[lane].members = static_cast<Mask>(members[lane]); });
    for (std::size_t place = 0; place < operation.flow.sources.size(); ++place) {
        const Lanes values = execution.read(operation.flow.sources[place]);
        forEachLane(execution.lanes, [&](int lane) { exchangeInputs[lane].values[place] = values[lane]; });
    }
}

void completeExchanges(LaunchState& launch, Block& block, Warp& warp) {
    // All splits are checked before any of them leaves, since they wait for each other.
    std::vector<WarpSplit> leaving;
    for (const WarpSplit& split : warp.splits) {
        if (const Mask ready = split.state == State::AtExchange ? readyLanesOf(warp, split) : 0) {
            const auto same = std::ranges::find(leaving, split.counter, &WarpSplit::counter);
            (same != leaving.end() ? *same : leaving.emplace_back(WarpSplit{0, split.counter})).lanes |= ready;
        }
    }
    for (const WarpSplit& ready : leaving) {
        const Execution execution(launch, block, warp, ready.counter, ready.lanes);
        const Operation& operation = ready.counter.operation();
        launch.notify(&Observer::collectiveStarted, execution, operation);
        operation.exchange ? exchange(execution, operation) : synchronize(execution);
    }
    for (const WarpSplit& ready : leaving) {
        std::ranges::for_each(warp.splits, [&](WarpSplit& split) { split.lanes &= ~ready.lanes; });
        warp.splits.push_back({ready.lanes, ready.counter.next()});
    }
}

} // namespace warplens::trace
