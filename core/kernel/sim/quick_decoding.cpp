#include "core/kernel/sim/quick_decoding.hpp"

#include "core/kernel/sim/transfer.hpp"

namespace warplens::trace {
namespace {

using ptx::Term;

std::optional<QuickStep::Source> quickSourceOf(const LaunchState& launch, const CallContext& context,
                                               const Term& term) {
    switch (term.kind) {
    case Term::Kind::Register:
        return term.isNegated ? std::nullopt : std::optional(QuickStep::Source{term.index, ~0U, term.value});
    case Term::Kind::Integer:
    case Term::Kind::Float32:
    case Term::Kind::Float64:
        return QuickStep::Source{.addend = term.value};
    case Term::Kind::Variable:
        return QuickStep::Source{.addend = launch.addressOf(term) + term.value};
    case Term::Kind::Name:
        if (const SpecialRegister& special = context.code->specials[term.index]; special.firstRow != 0) {
            return QuickStep::Source{static_cast<std::uint32_t>(special.firstRow + special.axis)};
        }
        return std::nullopt;
    default:
        return std::nullopt;
    }
}

QuickStep quickComputation(const LaunchState& launch, const CallContext& context, const ptx::Opcode& opcode,
                           const DataFlow& flow) {
    const std::optional<FormulaCall> call = formulaOf(opcode, flow.sources);
    if (!call || flow.targets.size() != 1 || flow.targets[0].kind != Term::Kind::Register) {
        return {};
    }
    QuickStep step{.kind = opcode.name() == "setp" ? QuickStep::Kind::Compare : QuickStep::Kind::Compute,
                   .formula = call->formula,
                   .target = flow.targets[0].index};
    for (std::size_t place = 0; place < step.sources.size(); ++place) {
        const std::optional<QuickStep::Source> source = quickSourceOf(launch, context, call->sources[place]);
        if (!source) {
            return {};
        }
        step.sources[place] = *source;
    }
    if (step.formula == Formula::Add && flow.sources.size() == 1) {
        step.kind = QuickStep::Kind::Copy;
    }
    return step;
}

/// A plain load or store of one number, which may lie in the stack.
QuickStep quickStackAccess(const LaunchState& launch, ProgramCounter counter, const ptx::Opcode& opcode) {
    using Quick = QuickStep::Kind;
    const bool isLoad = opcode.name() == "ld";
    const std::vector<ptx::Argument>& arguments = counter.instruction().arguments;
    const ptx::Type type = opcode.type();
    if (arguments.size() != 2 || arguments[0].terms.size() != 1 || arguments[1].terms.size() != 1 ||
        opcode.choice({"v2", "v4", "v8", "relaxed", "acquire", "release"}) || type.totalBits() > 64 ||
        !canReach(opcode.space(), Space::Local)) {
        return {};
    }
    const Term& address = arguments[isLoad ? 1 : 0].terms[0];
    const Term& value = arguments[isLoad ? 0 : 1].terms[0];
    QuickStep step{.bytes = static_cast<std::uint8_t>(type.totalBits() / 8),
                   .isSigned = type.isSigned() && type.count == 1,
                   .target = value.index};
    const std::optional<QuickStep::Source> stored = quickSourceOf(launch, *counter.context, value);
    if (!stored || (isLoad && value.kind != Term::Kind::Register)) {
        return {};
    }
    step.sources[1] = isLoad ? QuickStep::Source() : *stored;
    if (const std::optional<ptx::Slot> bounds = frameBoundsOf(counter.context->function(), address)) {
        step.kind = isLoad ? Quick::LoadFrame : Quick::StoreFrame;
        step.sources[0].addend = bounds->offset + address.value;
        return address.value < roomFor(bounds->bytes, step.bytes) ? step : QuickStep();
    }
    step.kind = isLoad ? Quick::LoadPointer : Quick::StorePointer;
    step.sources[0] = {address.index, ~0U, address.value};
    return address.kind == Term::Kind::Register && !address.isNegated ? step : QuickStep();
}

} // namespace

QuickStep quickStepOf(const LaunchState& launch, ProgramCounter counter, const Operation& operation) {
    const ptx::Instruction& instruction = counter.instruction();
    const ptx::Opcode opcode(instruction.opcode);
    const std::vector<ptx::Argument>& arguments = instruction.arguments;
    QuickStep step;
    if (operation.kind == Operation::Kind::Branch && !arguments.empty() && !arguments[0].terms.empty() &&
        arguments[0].terms[0].kind == Term::Kind::Label) {
        step = {.kind = QuickStep::Kind::Branch, .target = arguments[0].terms[0].index};
    } else if (opcode.name() == "ld" || opcode.name() == "st") {
        step = quickStackAccess(launch, counter, opcode);
    } else if (operation.kind == Operation::Kind::PerLane) {
        step = quickComputation(launch, *counter.context, opcode, operation.flow);
    }
    if (const std::optional<Term>& guard = instruction.guard) {
        step.kind = guard->kind == Term::Kind::Register && guard->value == 0 ? step.kind : QuickStep::Kind::None;
        step.hasGuard = step.kind != QuickStep::Kind::None;
        step.isGuardNegated = guard->isNegated;
        step.guard = guard->index;
    }
    step.isSimple = step.kind != QuickStep::Kind::None && step.kind < QuickStep::Kind::Branch && !step.hasGuard &&
                    !isDivision(step.formula);
    step.rank = counter.context->code->ranks[counter.at];
    return step;
}

} // namespace warplens::trace
