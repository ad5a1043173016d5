#include "core/kernel/sim/operations.hpp"

#include "core/kernel/ptx/arithmetic.hpp"
#include "core/kernel/sim/addresses.hpp"

namespace warplens::trace {
namespace {

using ptx::Term;

/// A constant such as `1.0` takes the width of its instruction. One of that width keeps its bits, also as a NaN.
Term fitted(Term term, const ptx::Opcode& opcode) {
    const bool isFloat = term.kind == Term::Kind::Float32 || term.kind == Term::Kind::Float64;
    const ptx::Type own = term.kind == Term::Kind::Float32 ? ptx::f32 : ptx::f64;
    if (const ptx::Type type = opcode.type(opcode.typeCount() - 1); isFloat && type.isFloat() && type != own) {
        term.value = type.fromDouble(own.toDouble(term.value));
    }
    return term;
}

Handler arithmeticOperation(const ptx::Opcode& opcode, const ptx::Instruction& instruction) {
    constexpr Term carry{.kind = Term::Kind::Register};
    std::vector<Term> sources;
    for (std::size_t place = 1; place < instruction.arguments.size(); ++place) {
        if (instruction.arguments[place].terms.size() != 1 || place > ptx::Inputs().size()) {
            throw ptx::Unsupported();
        }
        sources.push_back(fitted(instruction.arguments[place].terms.front(), opcode));
    }
    if (sources.size() > 2 && (opcode.name() == "min" || opcode.name() == "max")) {
        throw ptx::Unsupported(); // Blackwell's form.
    }
    ptx::Arithmetic arithmetic = ptx::arithmeticOf(opcode);
    const bool isComparison = opcode.name() == "setp";
    if (opcode.name() == "addc" || opcode.name() == "subc" || opcode.name() == "madc") {
        sources.resize(ptx::Inputs().size(), carry);
    }
    return [sources = std::move(sources), arithmetic = std::move(arithmetic), isComparison,
            carry](const Execution& execution) {
        std::array<ptx::Inputs, warpSize> inputs{};
        for (std::size_t source = 0; source < sources.size(); ++source) {
            const Lanes values = execution.read(sources[source]);
            for (int lane = 0; lane < warpSize; ++lane) {
                inputs[lane][source] = values[lane];
            }
        }
        const auto give = [&](const Term& target, const ptx::Scalar& scalar) {
            Lanes results;
            forEachLane(execution.lanes, [&](int lane) { results[lane] = scalar(inputs[lane]); });
            execution.write(target, results);
        };
        give(execution.term(0), arithmetic.result);
        if (arithmetic.second && (!isComparison || execution.argument(0).terms.size() > 1)) {
            give(isComparison ? execution.term(0, 1) : carry, arithmetic.second);
        }
    };
}

/// Also packs and unpacks, as in `mov.b64 {lo, hi}, d`.
Handler moveOperation(const ptx::Opcode& opcode, const ptx::Instruction& instruction) {
    if (instruction.arguments.size() != 2 || instruction.arguments[1].terms.empty()) {
        throw ptx::Unsupported();
    }
    const std::size_t parts = std::max(instruction.arguments[0].terms.size(), instruction.arguments[1].terms.size());
    if (parts == 1) {
        return [source = fitted(instruction.arguments[1].terms.front(), opcode)](const Execution& execution) {
            execution.write(execution.term(0), execution.read(source));
        };
    }
    const ptx::Type part{ptx::Type::Kind::Unsigned, opcode.type().totalBits() / static_cast<int>(parts)};
    if (part.bits < 8 || opcode.words().size() > 2) {
        throw ptx::Unsupported();
    }
    return [part](const Execution& execution) {
        Lanes whole{};
        for (int shift = 0; const Term& source : execution.argument(1).terms) {
            const bool isPart = execution.argument(1).terms.size() > 1;
            std::ranges::transform(whole, execution.read(source), whole.begin(), [&](Bits sofar, Bits value) {
                return isPart ? sofar | part.extended(value) << shift : value;
            });
            shift += part.bits;
        }
        for (const Term& target : execution.argument(0).terms) {
            execution.write(target, whole);
            std::ranges::transform(whole, whole.begin(), [&](Bits value) { return value >> part.bits; });
        }
    };
}

Space spaceOf(const Machine& machine, Bits address) {
    const Bits slot = addresses::slotOf(address);
    if (slot - addresses::firstArraySlot < machine.trace.arrays.size()) {
        return machine.trace.arrays[slot - addresses::firstArraySlot].space;
    }
    return slot == addresses::stackSlot ? Space::Local : Space::Global;
}

Handler addressOperation(const ptx::Opcode& opcode) {
    return [space = opcode.space(), isTest = opcode.name() == "isspacep",
            narrows = opcode.has("to")](const Execution& execution) {
        Lanes values = execution.read(execution.term(1));
        for (Bits& value : values) {
            if (isTest) {
                value = spaceOf(execution.machine, value) == space ? 1 : 0;
            } else if (space == Space::Shared) {
                value = narrows ? addresses::toShared(value) : addresses::fromShared(value);
            }
        }
        execution.write(execution.term(0), values);
    };
}

Handler otherOperation(const ptx::Opcode& opcode) {
    const std::string_view name = opcode.name();
    if (name == "activemask") {
        return [](const Execution& execution) {
            Lanes values;
            values.fill(execution.lanes);
            execution.write(execution.term(0), values);
        };
    }
    if (name == "pmevent") {
        return [](const Execution& execution) { execution.warp.returned |= execution.lanes; };
    }
    if (name == "trap") {
        return [](const Execution& execution) { execution.halt(Finding::Kind::Assertion, "executes a trap"); };
    }
    if (name == "nanosleep" || name == "prefetch" || name == "prefetchu" || name == "brkpt" ||
        name == "griddepcontrol" || name == "setmaxnreg") {
        return [](const Execution&) {};
    }
    return name == "cvta" || name == "isspacep" ? addressOperation(opcode) : Handler();
}

} // namespace

Operation decode(const ptx::Instruction& instruction, const Catalogue& catalogue) {
    using Kind = Operation::Kind;
    const ptx::Opcode opcode(instruction.opcode);
    const std::string_view name = opcode.name();
    for (const auto& [known, kind] :
         {std::pair("bra", Kind::Branch), {"call", Kind::Call}, {"ret", Kind::Return}, {"exit", Kind::Exit}}) {
        if (name == known) {
            return {kind};
        }
    }
    if ((name == "bar" || name == "barrier") && !opcode.has("cluster")) {
        return {opcode.has("warp") ? Kind::AmongLanes : Kind::Barrier};
    }
    if (Exchange exchange = exchangeOf(opcode)) {
        return {Kind::AmongLanes, {}, std::move(exchange)};
    }
    if (Handler handler = matrixOperation(opcode, catalogue)) {
        return {Kind::WholeWarp, std::move(handler)};
    }
    if (Handler handler = memoryOperation(opcode)) {
        return {Kind::OnMemory, std::move(handler)};
    }
    for (const Handler& handler : {commonOperation(instruction), otherOperation(opcode)}) {
        if (handler) {
            return {Kind::OnRegisters, handler};
        }
    }
    return {Kind::OnRegisters,
            name == "mov" ? moveOperation(opcode, instruction) : arithmeticOperation(opcode, instruction)};
}

} // namespace warplens::trace
