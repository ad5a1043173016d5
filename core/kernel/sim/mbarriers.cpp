#include "core/kernel/sim/mbarriers.hpp"

#include "core/base/text.hpp"
#include "core/kernel/sim/array_access.hpp"
#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/transfer.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

/// The 64 bits of an mbarrier, whose layout PTX leaves open.
struct MbarrierState {
    static constexpr std::int64_t maxCount = (1 << 20) - 1;

    std::int64_t pending = 0;  ///< The arrivals that are outstanding.
    std::int64_t expected = 0; ///< The arrivals of each phase.
    std::int64_t bytes = 0; ///< The bytes that are outstanding. It is negative if they come before they are expected.
    Bits parity = 0;

    [[nodiscard]] static MbarrierState of(Bits bits) {
        const auto number = static_cast<std::int64_t>(bits);
        return {number & maxCount, number >> 20 & maxCount, number >> 41, bits >> 40U & 1U};
    }
    [[nodiscard]] Bits bits() const {
        return (pending & maxCount) | (expected & maxCount) << 20 | parity << 40U | static_cast<Bits>(bytes) << 41U;
    }

    /// Starts the next phase if this one is complete.
    bool advance() {
        const bool isComplete = pending == 0 && bytes == 0;
        pending = isComplete ? expected : pending;
        parity ^= isComplete ? 1 : 0;
        return isComplete;
    }
};

Block& blockOf(const Execution& execution, const SyncPoint& barrier) {
    return barrier.owner == &execution.block ? execution.block : *execution.block.cluster->blocks[barrier.owner->rank];
}

MbarrierState stateOf(const SyncPoint& barrier) {
    return MbarrierState::of(numberIn(&barrier.owner->shared[barrier.index], 8));
}

void finishPhase(const Execution& execution, const SyncPoint& barrier) {
    MbarrierHistory& history = blockOf(execution, barrier).mbarriers[barrier.index];
    history = {history.phase + 1};
    ++execution.launch.phasesCompleted;
    execution.launch.notify(&Observer::phaseCompleted, execution, barrier);
}

MemoryRequest barrierRequestOf(Op op, Space space, std::size_t addressArgument) {
    return {.op = op,
            .space = space,
            .bytes = 8,
            .addressArgument = addressArgument,
            .semantics = {.isStrong = true},
            .isOfBarrier = true};
}

/// Calls `visit(execution, barrier)` for each mbarrier that the lanes name, with the lanes that name it.
template <class Visit>
void forEachMbarrier(const Execution& execution, const Lanes& addresses, const Visit& visit) {
    for (Mask left = execution.lanes; left != 0;) {
        const Bits address = addresses[std::countr_zero(left)];
        const Execution alike = execution.only(lanesWhere(left, [&](int lane) { return addresses[lane] == address; }));
        visit(alike, mbarrierAt(alike, address));
        left &= ~alike.lanes;
    }
}

/// An arrival, a change to the expected bytes, or both.
struct MbarrierUpdate {
    MemoryRequest request;
    std::optional<ptx::Term> arrivals; ///< Each lane's count. It is absent if the lanes do not arrive.
    std::optional<ptx::Term> bytes;
    bool completesBytes = false;
    bool drops = false;
    bool releases = true;
    std::optional<ptx::Term> token; ///< Receives the state from before.

    void operator()(const Execution& execution) const {
        const Lanes addresses = execution.addressesOf(request.addressArgument, request.space);
        forEachMbarrier(execution, addresses,
                        [&](const Execution& alike, const SyncPoint& barrier) { apply(alike, addresses, barrier); });
    }

    void apply(const Execution& execution, const Lanes& addresses, const SyncPoint& barrier) const {
        const Lanes counts = execution.read(arrivals.value_or(ptx::Term()));
        const Lanes sizes = execution.read(bytes.value_or(ptx::Term()));
        Mask completing = 0;
        Mask excess = 0;
        const auto update = [&](int lane, std::uint8_t* memory, Space /*space*/) {
            MbarrierState state = MbarrierState::of(numberIn(memory, 8));
            const std::int64_t count = static_cast<std::uint32_t>(counts[lane]);
            const std::int64_t size = static_cast<std::uint32_t>(sizes[lane]);
            excess |= count > state.pending ? maskOf(lane) : 0;
            state.pending -= std::min(count, state.pending);
            state.expected -= drops ? count : 0;
            state.bytes += completesBytes ? -size : size;
            completing |= state.expected > 0 && state.advance() ? maskOf(lane) : 0;
            const Bits bits = state.bits();
            copyBytes(memory, &bits, 8);
        };
        Payload before;
        pack(execution, {.units = 0}, before);
        transfer(execution, request, addresses, before, std::cref(update));
        if (excess != 0) {
            reportExcess(execution.only(excess), barrier);
        }
        announcePhases(execution, barrier, completing, sizes);
        if (token) {
            Lanes tokens{};
            forEachLane(execution.lanes, [&](int lane) { tokens[lane] = numberIn(before[lane].data(), 8); });
            execution.write(*token, tokens);
        }
    }

    static void reportExcess(const Execution& execution, const SyncPoint& barrier) {
        const std::string name = mbarrierName(execution.launch.trace.arrays, barrier.index);
        if (!barrier.owner->mbarriers.contains(barrier.index)) {
            execution.halt(Finding::Kind::Race,
                           fmt::format("arrives at {} before it has been initialized; a barrier of the block, or of "
                                       "the cluster, must follow mbarrier.init",
                                       name));
        }
        execution.report(
            Finding::Kind::Undefined,
            fmt::format("arrives at {}, but its phase {} already has all the {} that it was initialized for", name,
                        barrier.owner->mbarriers.at(barrier.index).phase,
                        counted(stateOf(barrier).expected, "arrival")));
    }

    /// Lanes count for the phase that was under way in their turn.
    void announcePhases(const Execution& execution, const SyncPoint& barrier, Mask completing,
                        const Lanes& sizes) const {
        Mask arriving = 0;
        const auto arrive = [&] {
            if (const Mask lanes = std::exchange(arriving, 0); lanes != 0 && arrivals) {
                execution.launch.notify(&Observer::arrived, execution.only(lanes), barrier, releases);
            }
        };
        forEachTurn(execution.launch, execution.lanes, [&](int lane) {
            arriving |= maskOf(lane);
            if (bytes && !completesBytes) {
                blockOf(execution, barrier).mbarriers[barrier.index].expectedBytes +=
                    static_cast<std::uint32_t>(sizes[lane]);
            }
            if ((completing & maskOf(lane)) != 0) {
                arrive();
                finishPhase(execution.only(maskOf(lane)), barrier);
            }
        });
        arrive();
    }
};

constexpr ptx::Term singleArrival{.kind = ptx::Term::Kind::Integer, .value = 1};

} // namespace

SyncPoint mbarrierAt(const Execution& execution, Bits address) {
    const auto [owner, own] = ownerOf(execution, address);
    const std::vector<Array>& arrays = execution.launch.trace.arrays;
    const Bits index = addresses::slotOf(own) - addresses::firstArraySlot;
    if (index >= arrays.size() || arrays[index].space != Space::Shared ||
        own - addresses::of(index, arrays[index]) >= roomFor(arrays[index].bytes, 8)) {
        execution.halt(Finding::Kind::OutOfBounds, "names an mbarrier that lies outside its array in shared memory");
    }
    if (own % 8 != 0) {
        execution.halt(Finding::Kind::Misaligned, "names an mbarrier that is not aligned to 8 bytes");
    }
    execution.launch.trace.hasPipelines = true;
    return {SyncPoint::Kind::Mbarrier, owner, static_cast<std::uint32_t>(addresses::offsetOf(own))};
}

void completeBytes(const Execution& execution, const SyncPoint& barrier, std::int64_t bytes) {
    if (!barrier.owner->mbarriers.contains(barrier.index)) {
        MbarrierUpdate::reportExcess(execution, barrier);
    }
    MbarrierState state = stateOf(barrier);
    state.bytes -= bytes;
    const bool isComplete = state.advance();
    const Bits bits = state.bits();
    copyBytes(&blockOf(execution, barrier).shared[barrier.index], &bits, 8);
    noteChange(execution);
    if (isComplete) {
        finishPhase(execution, barrier);
    }
}

std::string mbarrierName(std::span<const Array> arrays, std::uint32_t offset) {
    constexpr std::int64_t maxBytesOfBarriers = 256;
    const auto array = std::ranges::find_if(arrays, [&](const Array& one) {
        return one.space == Space::Shared && offset >= one.sharedOffset && offset < one.sharedOffset + one.bytes;
    });
    const std::int64_t at = offset - array->sharedOffset;
    if (array->type.elementBytes == 8) {
        return array->nameAt(at);
    }
    // Without debug data, a small array is taken for one of barriers.
    if (array->bytes <= maxBytesOfBarriers && array->type.fields.empty()) {
        return array->bytes == 8 ? array->name : fmt::format("{}[{}]", array->name, at / 8);
    }
    return fmt::format("the mbarrier at byte {} of {}", at, array->name);
}

Shortfall shortfallOf(const Execution& waiting, const SyncPoint& barrier) {
    const std::string name = mbarrierName(waiting.launch.trace.arrays, barrier.index);
    const auto history = barrier.owner->mbarriers.find(barrier.index);
    if (history == barrier.owner->mbarriers.end()) {
        return {name + ", which was never initialized", true};
    }
    const auto [phase, expectedBytes] = history->second;
    const MbarrierState state = stateOf(barrier);
    std::vector<std::string> lacks;
    if (state.pending > 0) {
        lacks.push_back(fmt::format("lacks {} of its {}", state.pending, counted(state.expected, "arrival")));
    }
    if (state.bytes > 0) {
        lacks.push_back(fmt::format("lacks {} of the {} bytes that it expects", state.bytes, expectedBytes));
    } else if (state.bytes < 0) {
        lacks.push_back(fmt::format("has got {} bytes but expects {}", expectedBytes - state.bytes, expectedBytes));
    }
    return {fmt::format("phase {} of {}, which {}", phase, name, join(lacks, " and ")), state.pending == 0};
}

/// A later use is reported if the trace has it later. It is no write, since libcu++'s pipeline does not order it.
Operation decoders::mbarrierInvalidate(const Decoding& decoding) {
    return {Operation::Kind::PerLane, [space = decoding.opcode.space()](const Execution& execution) {
                forEachMbarrier(execution, execution.addressesOf(0, space),
                                [](const Execution& alike, const SyncPoint& barrier) {
                                    alike.block.mbarriers.erase(barrier.index);
                                });
            }};
}

Operation decoders::mbarrierInit(const Decoding& decoding) {
    MemoryRequest request = barrierRequestOf(Op::Write, decoding.opcode.space(), 0);
    request.semantics = {};
    const ptx::Term count = decoding.terms(1).front();
    return {.kind = Operation::Kind::PerLane,
            .run =
                [=](const Execution& execution) {
                    const Lanes addresses = execution.addressesOf(0, request.space);
                    const Lanes counts = execution.read(count);
                    Payload payload;
                    pack(execution, {.units = 0}, payload);
                    forEachLane(execution.lanes, [&](int lane) {
                        const Execution own = execution.only(maskOf(lane));
                        const SyncPoint barrier = mbarrierAt(own, addresses[lane]);
                        const std::int64_t arrivals = static_cast<std::uint32_t>(counts[lane]);
                        if (arrivals < 1 || arrivals > MbarrierState::maxCount) {
                            own.halt(Finding::Kind::Undefined,
                                     fmt::format("initializes an mbarrier for {} arrivals, but it must be from 1 to {}",
                                                 arrivals, MbarrierState::maxCount));
                        }
                        execution.block.mbarriers[barrier.index] = {};
                        const Bits bits = MbarrierState{arrivals, arrivals}.bits();
                        copyBytes(payload[lane].data(), &bits, 8);
                    });
                    transfer(execution, request, addresses, payload);
                },
            .uses = {count}};
}

Operation decoders::mbarrierUpdate(const Decoding& decoding) {
    const ptx::Opcode& opcode = decoding.opcode;
    const bool arrives = opcode.choice({"arrive", "arrive_drop"}).has_value();
    const std::size_t address = arrives ? 1 : 0;
    const ptx::Term last =
        decoding.instruction.arguments.size() > address + 1 ? decoding.terms(address + 1).front() : singleArrival;
    MbarrierUpdate update{.request = barrierRequestOf(Op::Atomic, opcode.space(), address),
                          .completesBytes = opcode.has("complete_tx"),
                          .drops = opcode.has("arrive_drop"),
                          .releases = !opcode.has("relaxed")};
    const bool hasBytes = opcode.choice({"expect_tx", "complete_tx"}).has_value();
    if (hasBytes) {
        update.bytes = last;
    }
    Operation operation{.kind = Operation::Kind::PerLane, .uses = {last}};
    if (arrives) {
        update.arrivals = hasBytes ? singleArrival : last;
        update.token = decoding.terms(0).front();
        operation.flow.targets = decoding.terms(0);
    }
    operation.run = update;
    return operation;
}

/// A wait that fails is no access, since only a loop around it waits.
Operation decoders::mbarrierWait(const Decoding& decoding) {
    const MemoryRequest request = barrierRequestOf(Op::Read, decoding.opcode.space(), 1);
    const ptx::Term phase = decoding.terms(2).front();
    const auto run = [=, isParity = decoding.opcode.has("parity")](const Execution& execution) {
        const Lanes addresses = execution.addressesOf(1, request.space);
        const Lanes phases = execution.read(phase);
        Lanes results{};
        forEachMbarrier(execution, addresses, [&](const Execution& alike, const SyncPoint& barrier) {
            const Bits parity = stateOf(barrier).parity;
            const Execution passing = alike.only(lanesWhere(alike.lanes, [&](int lane) {
                return (isParity ? phases[lane] & 1U : MbarrierState::of(phases[lane]).parity) != parity;
            }));
            if (passing.lanes != 0) {
                Payload payload;
                transfer(passing, request, addresses, payload);
                execution.launch.notify(&Observer::phaseAwaited, passing, barrier, std::size_t{0});
                forEachLane(passing.lanes, [&](int lane) { results[lane] = 1; });
                execution.warp.awaited.reset();
            }
            if (passing.lanes != alike.lanes) {
                notePoll(execution, std::span(barrier.owner->shared).subspan(barrier.index, 8), false);
                execution.warp.awaited = barrier;
            }
        });
        execution.write(execution.term(0), results);
    };
    return {.kind = Operation::Kind::PerLane, .run = run, .flow = {.targets = decoding.terms(0)}, .uses = {phase}};
}

/// Without `.noinc`, the instruction adds the arrival that it then makes.
Operation decoders::mbarrierAfterCopies(const Decoding& decoding) {
    const MbarrierUpdate arrival{.request = barrierRequestOf(Op::Atomic, decoding.opcode.space(), 0),
                                 .arrivals = singleArrival,
                                 .releases = false};
    return {Operation::Kind::PerLane, [=, counts = decoding.opcode.has("noinc")](const Execution& execution) {
                forEachMbarrier(execution, execution.addressesOf(0, arrival.request.space),
                                [](const Execution& alike, const SyncPoint& barrier) {
                                    forEachLane(alike.lanes, [&](int lane) {
                                        alike.launch.notify(&Observer::copiesHandedOver, alike, lane, barrier);
                                    });
                                });
                if (counts) {
                    arrival(execution);
                }
            }};
}

} // namespace warplens::trace
