// The instructions that compute in each lane's own registers.

#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/transfer.hpp"
#include "core/kernel/trace/addresses.hpp"

namespace warplens::trace::decoders {
namespace {

using ptx::Term;
using Kind = Operation::Kind;
using Rule = DataFlow::Rule;

constexpr Term carryFlag{.kind = Term::Kind::Register};

/// A constant such as `1.0` takes the width of its instruction. One that already has that width keeps its bits, even if
/// it is a NaN.
Term fitted(Term term, const ptx::Opcode& opcode) {
    const bool isFloat = term.kind == Term::Kind::Float32 || term.kind == Term::Kind::Float64;
    const ptx::Type own = term.kind == Term::Kind::Float32 ? ptx::f32 : ptx::f64;
    if (const ptx::Type type = opcode.type(opcode.typeCount() - 1); isFloat && type.isFloat() && type != own) {
        term.value = type.fromDouble(own.toDouble(term.value));
    }
    return term;
}

std::vector<Term> sourcesOf(const Decoding& decoding) {
    const std::string_view name = decoding.opcode.name();
    const std::size_t maxSources = name == "min" || name == "max" ? 2 : ptx::Inputs().size();
    std::vector<Term> sources;
    for (std::size_t place = 1; place < decoding.instruction.arguments.size(); ++place) {
        if (decoding.terms(place).size() != 1 || place > maxSources) {
            throw ptx::Unsupported("it has too many operands");
        }
        sources.push_back(fitted(decoding.terms(place).front(), decoding.opcode));
    }
    if (name == "addc" || name == "subc" || name == "madc") {
        sources.resize(ptx::Inputs().size(), carryFlag);
    }
    return sources;
}

/// The halves of a pair such as `f16x2` are computed apart, whatever is done to them.
void refineRule(DataFlow& flow, const ptx::Opcode& opcode) {
    const ptx::Type result = opcode.type();
    const ptx::Type source = opcode.type(opcode.typeCount() - 1);
    flow.partBits = source.bits;
    if (result.count == 2 && source.count == 1 && opcode.name() == "cvt") {
        flow.rule = Rule::PacksPair;
        flow.partBits = result.bits;
    } else if (source.count == 2 && result.totalBits() == source.totalBits() && opcode.name() != "setp") {
        flow.rule = Rule::Pairwise;
    }
}

Handler laneByLane(const DataFlow& flow, ptx::Arithmetic arithmetic) {
    return [sources = flow.sources, targets = flow.targets,
            scalars =
                std::array{std::move(arithmetic.result), std::move(arithmetic.second)}](const Execution& execution) {
        std::array<Lanes, ptx::Inputs().size()> scratch;
        std::array<const Lanes*, scratch.size()> views{};
        views.fill(&execution.warp.registers.lanes(RegisterFile::zeroRow));
        for (std::size_t source = 0; source < sources.size(); ++source) {
            views[source] = &execution.view(sources[source], scratch[source]);
        }
        std::array<Lanes, 2> results;
        for (std::size_t target = 0; target < targets.size(); ++target) {
            // A lane often has the same sources as the one before it.
            ptx::Inputs before{};
            std::optional<Bits> result;
            forEachLane(execution.lanes, [&](int lane) {
                const ptx::Inputs inputs{(*views[0])[lane], (*views[1])[lane], (*views[2])[lane], (*views[3])[lane]};
                if (!result || inputs[0] != before[0] || inputs != before) {
                    result = scalars[target](inputs);
                    before = inputs;
                }
                results[target][lane] = *result;
            });
        }
        for (std::size_t target = 0; target < targets.size(); ++target) {
            execution.write(targets[target], results[target]);
        }
    };
}

/// Packs and unpacks, as in `mov.b64 {lo, hi}, d`.
Handler moveParts(const DataFlow& flow) {
    return [sources = flow.sources, targets = flow.targets,
            part = ptx::Type{ptx::Type::Kind::Unsigned, flow.partBits}](const Execution& execution) {
        Lanes whole{};
        for (int shift = 0; const Term& source : sources) {
            std::ranges::transform(whole, execution.read(source), whole.begin(), [&](Bits sofar, Bits value) {
                return sources.size() > 1 ? sofar | part.extended(value) << shift : value;
            });
            shift += part.bits;
        }
        for (const Term& target : targets) {
            execution.write(target, whole);
            std::ranges::transform(whole, whole.begin(), [&](Bits value) { return value >> part.bits; });
        }
    };
}

Space spaceOf(const Trace& trace, Bits address) {
    if (const Bits index = addresses::slotOf(address) - addresses::firstArraySlot; index < trace.arrays.size()) {
        return trace.arrays[index].space;
    }
    return addresses::isLocal(address) ? Space::Local : Space::Global;
}

/// An instruction with one source, of which `map(execution, value)` gives the result.
template <class Map>
Operation unary(const Decoding& decoding, Map map) {
    const Term source = decoding.terms(1).front();
    const Term target = decoding.terms(0).front();
    const auto run = [=](const Execution& execution) {
        Lanes results;
        std::ranges::transform(execution.view(source, results), results.begin(),
                               [&](Bits value) { return map(execution, value); });
        execution.write(target, results);
    };
    return {Kind::PerLane, run, {.sources = {source}, .targets = {target}}};
}

} // namespace

Operation arithmetic(const Decoding& decoding) {
    ptx::Arithmetic computed = ptx::arithmeticOf(decoding.opcode);
    DataFlow flow{decoding.rule, sourcesOf(decoding), decoding.terms(0)};
    if (flow.targets.size() > (decoding.opcode.name() == "setp" ? 2U : 1U)) {
        throw ptx::Unsupported("it has too many destinations");
    }
    if (decoding.opcode.has("cc")) {
        flow.targets.push_back(carryFlag);
    }
    flow.compute = computed.result;
    refineRule(flow, decoding.opcode);
    Operation operation{Kind::PerLane, laneByLane(flow, std::move(computed)), flow};
    if (decoding.opcode.name() == "setp" && flow.sources.size() >= 2) {
        ptx::Type type = decoding.opcode.type().single();
        // A counter that has missed the number which it should have equalled moves away from it, even if it wraps.
        type.kind = !type.isFloat() && decoding.opcode.choice({"eq", "ne"}) ? ptx::Type::Kind::Signed : type.kind;
        operation.compared = type;
    }
    return operation;
}

Operation move(const Decoding& decoding) {
    DataFlow flow{decoding.rule, decoding.terms(1), decoding.terms(0)};
    const std::size_t parts = std::max(flow.sources.size(), flow.targets.size());
    flow.partBits = decoding.opcode.type().totalBits() / static_cast<int>(parts);
    if (decoding.instruction.arguments.size() != 2 || parts > ptx::Inputs().size() ||
        (parts > 1 && flow.partBits < 8)) {
        throw ptx::Unsupported("it has too many operands");
    }
    if (parts > 1) {
        return {Kind::PerLane, moveParts(flow), flow};
    }
    flow.sources.front() = fitted(flow.sources.front(), decoding.opcode);
    const auto run = [source = flow.sources.front(), target = flow.targets.front()](const Execution& execution) {
        Lanes scratch;
        execution.write(target, execution.view(source, scratch));
    };
    return {Kind::PerLane, run, flow};
}

Operation convertAddress(const Decoding& decoding) {
    if (decoding.opcode.space() != Space::Shared) {
        return unary(decoding, [](const Execution&, Bits address) { return address; });
    }
    if (decoding.opcode.has("to")) {
        return unary(decoding, [](const Execution&, Bits address) { return addresses::toShared(address); });
    }
    return unary(decoding, [](const Execution&, Bits address) { return addresses::fromShared(address); });
}

Operation testAddress(const Decoding& decoding) {
    return unary(decoding,
                 [space = decoding.opcode.space(), takesRemote = decoding.opcode.has("shared::cluster")](
                     const Execution& execution, Bits address) -> Bits {
                     const bool isWithinReach = takesRemote || ownerOf(execution, address).first == &execution.block;
                     return spaceOf(execution.launch.trace, address) == space && isWithinReach ? 1 : 0;
                 });
}

Operation activeMask(const Decoding& decoding) {
    const auto run = [](const Execution& execution) {
        Lanes values;
        values.fill(execution.lanes);
        execution.write(execution.term(0), values);
    };
    return {Kind::PerLane, run, {.targets = decoding.terms(0)}};
}

} // namespace warplens::trace::decoders
