#include "core/kernel/checks/taint_tracker.hpp"

#include "core/kernel/checks/taint_rules.hpp"
#include "core/kernel/sim/calls.hpp"

namespace warplens::trace {
namespace {

using ptx::Term;
using Kind = Operation::Kind;
using Rule = DataFlow::Rule;

bool isRegister(const Term& term) {
    return term.kind == Term::Kind::Register;
}

/// Calls `visit(mapping)` for each number that the executing lanes pack or unpack. If the packing has no mappings, it
/// leaves out the lanes that are not among `wantedLanes(register)`.
template <class Wanted, class Visit>
void forEachMapping(const Execution& execution, const Packing& packing, const Wanted& wantedLanes, const Visit& visit) {
    for (const ElementMapping& mapping : packing.mappings) {
        if ((execution.lanes & maskOf(mapping.lane)) != 0) {
            visit(mapping);
        }
    }
    for (int unit = 0; packing.mappings.empty() && unit < packing.units; ++unit) {
        const auto byte = [](int number) { return static_cast<std::uint8_t>(number); };
        forEachLane(execution.lanes & wantedLanes(unit), [&](int lane) {
            visit(ElementMapping{byte(lane), byte(unit), 0, byte(lane), byte(unit * packing.unitBytes)});
        });
    }
}

} // namespace

Mask TaintTracker::taintedLanes(const Execution& execution, const Term& source) {
    return isRegister(source) ? execution.warp.registers.tainted(execution.rowOf(source)) & execution.lanes : 0;
}

Taint TaintTracker::taintOf(const Execution& execution, const Term& source, int lane, bool isCopied) {
    if (!isRegister(source) || (execution.lanes & maskOf(lane)) == 0) {
        return {};
    }
    const std::size_t row = execution.rowOf(source);
    Taint taint =
        sliceOf(taintsOf(execution).registers.at(row, execution.warp.registers.tainted(row), lane), 0, source.bits);
    if (taint && taint.tag != 0 && hasLapsed(execution, lane, taint.tag, isCopied)) {
        return {};
    }
    taint.tag = taint && taint.tag == 0 && !isCopied ? tagOfUnwritten(execution, {}) : taint.tag;
    return taint;
}

Taint TaintTracker::merged(Taint one, Taint other) {
    if (!one || !other) {
        return one ? one : other;
    }
    return {one.bits | other.bits, joined(one.tag, other.tag)};
}

void TaintTracker::assign(const Execution& execution, const Term& target, int lane, Taint taint) {
    if (isRegister(target)) {
        const std::size_t row = execution.rowOf(target);
        taintsOf(execution).registers.set(row, execution.warp.registers.tainted(row), lane,
                                          sliceOf(taint, 0, target.bits));
    }
}

void TaintTracker::clear(const Execution& execution, std::span<const Term> targets) {
    for (const Term& target : targets) {
        if (isRegister(target)) {
            execution.warp.registers.tainted(execution.rowOf(target)) &= ~execution.lanes;
        }
    }
}

void TaintTracker::checkUse(const Execution& execution, const Term& source, Use use) {
    forEachLane(taintedLanes(execution, source), [&](int lane) {
        if (const Taint taint = taintOf(execution, source, lane)) {
            used(execution, lane, use, taint.tag);
        }
    });
}

void TaintTracker::blockStarted(const Block& block) {
    m_warps.resize(std::max(m_warps.size(), block.slot + 1));
    m_warps[block.slot].resize(block.warps.size());
}

void TaintTracker::frameEntered(const Execution& entry) {
    WarpTaints& taints = taintsOf(entry);
    const CallContext& context = entry.context;
    const Mask unwritten = m_taintsUnwritten ? entry.lanes : 0;
    const Mask others = ~entry.lanes;
    taints.registers.forget(context.firstRegister, context.endRegister(), entry.lanes);
    for (RegisterFile::Head& head :
         std::span(entry.warp.registers.heads() + context.firstRegister, context.function().registers)) {
        head.tainted = (head.tainted & others) | unwritten;
    }
    const std::int64_t start = context.parent != nullptr ? context.parent->frameEnd : 0;
    taints.stack.forget(start, context.frameEnd, entry.lanes);
    for (Mask& tainted : std::span(entry.warp.stacks.tainted(start), context.frameEnd - start)) {
        tainted = (tainted & others) | unwritten;
    }
}

void TaintTracker::stackCopied(const Execution& execution, std::int64_t to, std::int64_t from, std::int64_t bytes) {
    LaneTaints& stack = taintsOf(execution).stack;
    Mask* const tainted = execution.warp.stacks.tainted(0);
    for (const std::int64_t end = to + bytes; to < end; ++to, ++from) {
        const Mask copied = tainted[from] & execution.lanes;
        tainted[to] = (tainted[to] & ~execution.lanes) | copied;
        if (copied != 0) {
            stack.forget(to, to + 1, copied);
            forEachLane(copied & stack.storedLanes(from),
                        [&](int lane) { stack.set(to, tainted[to], lane, stack.at(from, copied, lane)); });
        }
    }
}

void TaintTracker::stackFilled(const Execution& execution, std::int64_t offset, std::int64_t bytes) {
    for (Mask& tainted : std::span(execution.warp.stacks.tainted(offset), bytes)) {
        tainted &= ~execution.lanes;
    }
}

void TaintTracker::guarding(const Execution& execution) {
    checkUse(execution, execution.instruction.guard.value_or(Term()), Use::Branch);
}

void TaintTracker::executing(const Execution& execution, const Operation& operation) {
    const DataFlow& flow = operation.flow;
    std::ranges::for_each(operation.uses, [&](const Term& term) { checkUse(execution, term, Use::Address); });
    if (operation.kind == Kind::Exchange) {
        offer(execution, flow);
    } else if (!flow.targets.empty()) {
        Mask tainted = 0;
        for (const Term& source : flow.sources) {
            tainted |= taintedLanes(execution, source);
        }
        if (tainted == 0) {
            clear(execution, flow.targets);
        } else if (flow.product) {
            multiply(execution, flow);
        } else {
            compute(execution, flow, tainted);
        }
    } else if (operation.kind == Kind::Call) {
        checkUse(execution, execution.term(calleeArgumentOf(execution)), Use::Call);
    } else if (operation.kind == Kind::Barrier) {
        const std::size_t first = operation.barrier.reduction != BarrierModifiers::Reduction::None ? 1 : 0;
        for (std::size_t place = first; place + first < execution.instruction.arguments.size(); ++place) {
            checkUse(execution, execution.term(place), Use::Synchronization);
        }
    }
}

void TaintTracker::compute(const Execution& execution, const DataFlow& flow, Mask tainted) {
    std::array<Lanes, ptx::Inputs().size()> scratch;
    std::array<const Lanes*, scratch.size()> views{};
    for (std::size_t place = 0; place < flow.sources.size(); ++place) {
        views[place] = &execution.view(flow.sources[place], scratch[place]);
    }
    forEachLane(tainted, [&](int lane) {
        ptx::Inputs values{};
        ptx::Inputs bits{};
        Taint all;
        for (std::size_t place = 0; place < flow.sources.size(); ++place) {
            const Taint taint = taintOf(execution, flow.sources[place], lane, flow.rule == Rule::Copies);
            values[place] = (*views[place])[lane];
            bits[place] = taint.bits;
            // The choice that is not taken passes nothing on.
            const bool isPassedOver =
                flow.rule == Rule::Selects && flow.sources.size() == 3 && place == ((*views[2])[lane] & 1);
            all = isPassedOver ? all : merged(all, taint);
        }
        for (std::size_t target = 0; target < flow.targets.size(); ++target) {
            assign(execution, flow.targets[target], lane, {taintedBitsOf(flow, target, values, bits), all.tag});
        }
    });
    clear(execution.only(execution.lanes & ~tainted), flow.targets);
}

void TaintTracker::offer(const Execution& execution, const DataFlow& flow) {
    checkUse(execution, execution.term(execution.instruction.arguments.size() - 1), Use::Synchronization);
    // A shuffle's further sources say which lane is read.
    for (std::size_t place = 1; place < flow.sources.size(); ++place) {
        checkUse(execution, flow.sources[place], Use::Address);
    }
    WarpTaints& taints = taintsOf(execution);
    const Mask tainted = flow.sources.empty() ? 0 : taintedLanes(execution, flow.sources.front());
    taints.taintedOffers = (taints.taintedOffers & ~execution.lanes) | tainted;
    forEachLane(tainted, [&](int lane) { taints.offered[lane] = taintOf(execution, flow.sources.front(), lane); });
}

void TaintTracker::exchanged(const Execution& execution, const Operation& operation,
                             const std::array<ExchangeResult, warpSize>& outcomes) {
    const WarpTaints& taints = taintsOf(execution);
    const Rule rule = operation.flow.rule;
    clear(execution, operation.flow.targets);
    forEachLane(execution.lanes, [&](int lane) {
        const Mask present = execution.warp.exchangeInputs[lane].members & execution.warp.live;
        const Mask sources = outcomes[lane].sources;
        const Mask absent = sources & ~present & ~maskOf(lane);
        Taint taint = absent != 0 ? taintOfAbsentLane(execution, std::countr_zero(absent)) : Taint();
        const Mask tainted = sources & ~absent & taints.taintedOffers;
        forEachLane(tainted, [&](int source) { taint = merged(taint, taints.offered[source]); });
        if (taint) {
            taint = rule == Rule::Copies ? taint : spread(taint);
            taint.bits = rule == Rule::Ballot ? tainted : taint.bits;
            assign(execution, operation.flow.targets.front(), lane, taint);
        }
    });
}

/// The result of `bar.red` comes from the predicates of all its threads.
void TaintTracker::barrierCompleted(const BarrierCompletion& completion) {
    const auto reduces = [](const Execution& execution) {
        return execution.counter.operation().barrier.reduction != BarrierModifiers::Reduction::None;
    };
    Taint all;
    for (const Execution& waiting : completion.waiting) {
        const Term& vote = waiting.term(waiting.instruction.arguments.size() - 1);
        forEachLane(reduces(waiting) ? taintedLanes(waiting, vote) : 0,
                    [&](int lane) { all = merged(all, taintOf(waiting, vote, lane)); });
    }
    for (const Execution& waiting : completion.waiting) {
        forEachLane(reduces(waiting) ? waiting.lanes : 0,
                    [&](int lane) { assign(waiting, waiting.term(0), lane, spread(all)); });
    }
}

void TaintTracker::setPayloadTaint(int lane, int byte, Taint taint) {
    taint = sliceOf(taint, 0, 8);
    if ((m_taintedPayloads & maskOf(lane)) == 0) {
        if (!taint) {
            return;
        }
        m_taintedPayloads |= maskOf(lane);
        m_payload[lane] = {};
    }
    m_payload[lane][byte] = taint;
}

Taint TaintTracker::payloadTaint(int lane, int first, int bytes) {
    Taint all;
    for (int byte = 0; byte < bytes; ++byte) {
        const Taint part = payloadTaint(lane, first + byte);
        const Bits bits = part.bits << 8 * std::min(byte, 7);
        // The bytes of one number have one tag, which counts once.
        const bool continues =
            byte > 0 && payloadTaint(lane, first + byte - 1) && payloadTaint(lane, first + byte - 1).tag == part.tag;
        all = continues ? Taint{all.bits | bits, all.tag} : merged(all, {bits, part.tag});
    }
    return all;
}

void TaintTracker::packed(const Execution& execution, const Packing& packing) {
    m_taintedPayloads = 0;
    const auto sourceOf = [&](std::size_t part) { return execution.term(packing.argument, part); };
    forEachMapping(
        execution, packing, [&](int unit) { return taintedLanes(execution, sourceOf(unit)); },
        [&](const ElementMapping& mapping) {
            const Taint taint = taintOf(execution, sourceOf(mapping.part), mapping.lane);
            for (int byte = 0; taint && byte < packing.unitBytes; ++byte) {
                setPayloadTaint(mapping.payloadLane, mapping.payloadByte + byte,
                                sliceOf(taint, 8 * (mapping.byte + byte), 8));
            }
        });
}

void TaintTracker::transferring(const Execution& execution, const MemoryRequest& request) {
    if (request.agent != nullptr) {
        return; // Its addresses come from the operation's `uses`.
    }
    checkUse(execution, execution.term(request.addressArgument), Use::Address);
    if (request.isWarpWide && execution.instruction.arguments.size() > 2) {
        checkUse(execution, execution.term(2), Use::Address);
    }
    if (request.isCompareAndSwap) {
        checkUse(execution, execution.term(request.addressArgument + 1), Use::Synchronization);
    }
    // The reads of one `cp.async` share a payload.
    m_taintedPayloads = request.op == Op::Read && !request.isAsync ? 0 : m_taintedPayloads;
}

void TaintTracker::stackAccessed(const StackAccess& access) {
    const Execution& execution = access.execution;
    LaneTaints& stack = taintsOf(execution).stack;
    Mask* const masks = execution.warp.stacks.tainted(0);
    const bool isRead = access.request.op != Op::Write;
    const int bytes = access.request.bytes;
    Mask lanes = access.lanes;
    if (access.isUniform) {
        // Only the lanes with a taint are looked at one by one.
        const std::size_t start = access.offsets[std::countr_zero(lanes)];
        Mask tainted = isRead ? 0 : m_taintedPayloads;
        for (std::size_t offset = start; offset < start + bytes; ++offset) {
            tainted |= isRead ? masks[offset] : 0;
            masks[offset] &= isRead ? allLanes : ~lanes;
        }
        lanes &= tainted;
    }
    forEachLane(lanes, [&](int lane) {
        const std::size_t start = access.offsets[lane];
        for (int byte = 0; byte < bytes; ++byte) {
            if (!isRead) {
                stack.set(start + byte, masks[start + byte], lane, payloadTaint(lane, byte));
            } else if (Taint taint = stack.at(start + byte, masks[start + byte], lane)) {
                taint.tag = taint.tag == 0 ? tagOfUnwritten(execution, start + byte) : taint.tag;
                setPayloadTaint(lane, byte, taint);
            }
        }
    });
}

void TaintTracker::unpacked(const Execution& execution, const Packing& packing) {
    if (!packing.continues) {
        clear(execution, execution.argument(packing.argument).terms);
    }
    if (m_taintedPayloads == 0) {
        return;
    }
    const ptx::Type unit{packing.isSigned ? ptx::Type::Kind::Signed : ptx::Type::Kind::Unsigned, 8 * packing.unitBytes};
    forEachMapping(
        execution, packing, [&](int) { return m_taintedPayloads; },
        [&](const ElementMapping& mapping) {
            const Term& target = execution.term(packing.argument, mapping.part);
            Taint taint = payloadTaint(mapping.payloadLane, mapping.payloadByte, packing.unitBytes);
            taint.bits = unit.extended(taint.bits) << 8U * mapping.byte;
            assign(execution, target, mapping.lane, merged(taintOf(execution, target, mapping.lane, true), taint));
        });
}

} // namespace warplens::trace
