#include "core/kernel/sim/tracker.hpp"

namespace warplens::trace {

void Tracker::Stack::set(std::int64_t offset, Origin origin) {
    constexpr std::int64_t deepestFollowed = 16384;
    if (origin != 0 && offset >= std::ssize(origins) && offset < deepestFollowed) {
        origins.resize(offset + 1);
    }
    if (offset < std::ssize(origins)) {
        origins[offset] = origin;
    }
}

Lanes Tracker::originsOf(const Execution& execution, const ptx::Term& source) const {
    const std::vector<Lanes>& registers = m_warps[execution.warp.number].registers;
    const std::size_t row = std::size_t{execution.context.firstRegister} + source.index;
    return source.kind == ptx::Term::Kind::Register && row < registers.size() ? registers[row] : Lanes();
}

void Tracker::assign(const Execution& execution, const ptx::Term& target, const Lanes& origins) {
    if (target.kind == ptx::Term::Kind::Register) {
        std::vector<Lanes>& registers = m_warps[execution.warp.number].registers;
        registers.resize(execution.warp.registers.size());
        Lanes& held = registers[execution.context.firstRegister + target.index];
        forEachLane(execution.lanes, [&](int lane) { held[lane] = origins[lane]; });
    }
}

void Tracker::combine(const Execution& execution) {
    const std::span<const ptx::Argument> arguments = execution.instruction.arguments;
    if (arguments.size() < 2) {
        return;
    }
    Lanes all{};
    for (const ptx::Argument& argument : arguments.subspan(1)) {
        for (const ptx::Term& source : argument.terms) {
            const Lanes origins = originsOf(execution, source);
            forEachLane(execution.lanes, [&](int lane) { all[lane] = joined(all[lane], origins[lane]); });
        }
    }
    for (const ptx::Term& target : arguments.front().terms) {
        assign(execution, target, all);
    }
}

void Tracker::offer(const Execution& execution) {
    const Lanes origins = originsOf(execution, execution.term(1));
    forEachLane(execution.lanes, [&](int lane) { m_warps[execution.warp.number].offered[lane] = origins[lane]; });
}

/// A shuffle moves origins as it moves values. Any other exchange draws on all its lanes.
void Tracker::exchange(const Execution& execution, const Operation& operation) {
    const Lanes& offered = m_warps[execution.warp.number].offered;
    std::array<Offering, warpSize> offerings = execution.warp.offerings;
    forEachLane(~Mask{0}, [&](int lane) { offerings[lane].values[0] = offered[lane]; });
    Lanes origins{};
    forEachLane(execution.lanes, [&](int lane) {
        const Mask members = offerings[lane].members & execution.warp.live;
        if (execution.instruction.opcode.starts_with("shfl")) {
            origins[lane] = operation.exchange(lane, members, offerings).value;
        } else {
            forEachLane(members, [&](int other) { origins[lane] = joined(origins[lane], offered[other]); });
        }
    });
    assign(execution, execution.term(0), origins);
}

void Tracker::pack(const Execution& execution, std::size_t place, int unitBytes) {
    const std::vector<ptx::Term>& sources = execution.argument(place).terms;
    for (std::size_t part = 0; part < std::min(sources.size(), Bytes32().size() / unitBytes); ++part) {
        const Lanes origins = originsOf(execution, sources[part]);
        forEachLane(execution.lanes,
                    [&](int lane) { std::fill_n(&carried[lane][part * unitBytes], unitBytes, origins[lane]); });
    }
}

void Tracker::unpack(const Execution& execution, int unitBytes) {
    const std::vector<ptx::Term>& targets = execution.argument(0).terms;
    for (std::size_t part = 0; part < std::min(targets.size(), Bytes32().size() / unitBytes); ++part) {
        Lanes origins{};
        forEachLane(execution.lanes, [&](int lane) {
            for (Origin last = 0; const Origin origin : std::span(carried[lane]).subspan(part * unitBytes, unitBytes)) {
                origins[lane] = std::exchange(last, origin) != origin ? joined(origins[lane], origin) : origins[lane];
            }
        });
        assign(execution, targets[part], origins);
    }
}

void Tracker::moveOnStack(const Execution& execution, const Request& request, int lane, std::int64_t offset) {
    Stack& stack = m_warps[execution.warp.number].stacks[lane];
    for (int byte = 0; byte < request.bytes; ++byte) {
        if (request.op == Op::Write) {
            stack.set(offset + byte, carried[lane][byte]);
        } else {
            carried[lane][byte] = stack.at(offset + byte);
        }
    }
}

void Tracker::moveOnArray(const Machine& machine, const Request& request, int lane, std::size_t array,
                          std::int64_t offset) {
    const Array& accessed = machine.trace.arrays[array];
    std::pair<std::int64_t, Origin> last{-1, 0};
    for (int byte = 0; byte < request.bytes; ++byte) {
        Origin& origin = carried[lane][byte];
        const std::pair now((offset + byte) / accessed.type.elementBytes, origin);
        if (request.op != Op::Read && !accessed.isInternal && std::exchange(last, now) != now) {
            m_provenance.record(machine.now() - 1, now.first, origin);
        }
        if (request.op != Op::Write) {
            origin = accessed.isInternal ? 0 : Provenance::of({array, now.first});
        }
    }
}

void Tracker::copyOnStack(const Execution& execution, std::int64_t to, std::int64_t from, std::int64_t bytes) {
    forEachLane(execution.lanes, [&](int lane) {
        Stack& stack = m_warps[execution.warp.number].stacks[lane];
        for (std::int64_t byte = 0; !stack.origins.empty() && byte < bytes; ++byte) {
            stack.set(to + byte, stack.at(from + byte));
        }
    });
}

} // namespace warplens::trace
