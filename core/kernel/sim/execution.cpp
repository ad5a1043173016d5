#include "core/kernel/sim/execution.hpp"

#include "core/base/text.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

using ptx::Term;

void addTo(Lanes& sums, const Lanes& values, Bits constant) {
    std::ranges::transform(values, sums.begin(), [=](Bits value) { return value + constant; });
}

void readSpecial(const Execution& execution, const Term& source, Lanes& values) {
    const SpecialRegister& special = execution.context.code->specials[source.index];
    if (special.read == nullptr) {
        const std::string& name = execution.context.function().names[source.index];
        throw ptx::Unsupported(fmt::format("{} is not supported", shortened(name, 40)));
    }
    values.fill(special.read(execution, 0, special.axis));
    for (int lane = 1; !special.isUniform && lane < warpSize; ++lane) {
        values[lane] = special.read(execution, lane, special.axis);
    }
}

} // namespace

const ptx::Argument& Execution::argument(std::size_t place) const {
    if (place >= instruction.arguments.size()) {
        throw ptx::Unsupported("an operand is missing");
    }
    return instruction.arguments[place];
}

const Term& Execution::term(std::size_t place, std::size_t part) const {
    if (part >= argument(place).terms.size()) {
        throw ptx::Unsupported("an operand is missing");
    }
    return instruction.arguments[place].terms[part];
}

void Execution::evaluate(const Term& source, Lanes& values) const {
    switch (source.kind) {
    case Term::Kind::Register:
        if (source.isNegated) {
            std::ranges::transform(warp.registers.lanes(rowOf(source)), values.begin(),
                                   [](Bits held) { return ~held & 1; });
        } else {
            addTo(values, warp.registers.lanes(rowOf(source)), source.value);
        }
        break;
    case Term::Kind::Variable:
    case Term::Kind::Function:
        values.fill(launch.addressOf(source) + source.value);
        break;
    case Term::Kind::InFrame:
        addTo(values, warp.stackAddresses, context.frameStart + source.value);
        break;
    case Term::Kind::Name:
        readSpecial(*this, source, values);
        break;
    default:
        values.fill(source.value);
    }
}

Lanes Execution::read(const Term& source) const {
    Lanes values;
    evaluate(source, values);
    return values;
}

void Execution::write(const Term& target, const Lanes& values) const {
    if (target.kind == Term::Kind::Nothing) {
        return;
    }
    if (target.kind != Term::Kind::Register) {
        throw ptx::Unsupported("its destination is not a register");
    }
    warp.registers.write(rowOf(target), values, lanes, warp.live);
}

Lanes Execution::addressesOf(std::size_t place, Space space) const {
    Lanes all = read(term(place));
    if (space == Space::Shared) {
        std::ranges::transform(all, all.begin(), addresses::fromShared);
    }
    return all;
}

void Execution::report(Finding::Kind kind, std::string_view what) const {
    const Finding finding = findingOf(kind, firstLane());
    launch.trace.report(finding, [&] { return fmt::format("{} {}", launch.trace.nameOf(finding.thread), what); });
}

void Execution::halt(Finding::Kind kind, std::string_view what) const {
    report(kind, what);
    throw Halt();
}

} // namespace warplens::trace
