#include "core/kernel/sim/machine.hpp"

#include "core/kernel/sim/addresses.hpp"

#include <cstring>

namespace warplens::trace {
namespace {

using ptx::Term;

template <class ValueOf>
Lanes lanesOf(const ValueOf& valueOf) {
    Lanes values;
    for (int lane = 0; lane < warpSize; ++lane) {
        values[lane] = valueOf(lane);
    }
    return values;
}

Lanes uniform(Bits value) {
    return lanesOf([=](int) { return value; });
}

/// `%tid.x` and the like.
std::optional<Lanes> coordinateOf(const Execution& execution, std::string_view name) {
    const Trace& trace = execution.machine.trace;
    const std::size_t axis = std::string_view("xyz").find(name.back());
    if (axis == std::string_view::npos) {
        return std::nullopt;
    }
    if (name.starts_with("%tid.")) {
        const auto [x, y, z] = trace.block.sides;
        const auto below = static_cast<std::uint32_t>(std::array<std::int64_t, 3>{1, x, x * y}[axis]);
        return lanesOf([&](int lane) {
            return execution.threadOf(lane) / below % static_cast<std::uint32_t>(trace.block.sides[axis]);
        });
    }
    if (name.starts_with("%ctaid.")) {
        return uniform(trace.grid.placeOf(execution.machine.block)[axis]);
    }
    if (name.starts_with("%ntid.") || name.starts_with("%nctaid.")) {
        return uniform((name.starts_with("%ntid.") ? trace.block : trace.grid).sides[axis]);
    }
    return std::nullopt;
}

Lanes specialRegister(const Execution& execution, std::string_view name) {
    if (const std::optional<Lanes> coordinate = coordinateOf(execution, name)) {
        return *coordinate;
    }
    if (name == "%laneid") {
        return lanesOf([](int lane) { return lane; });
    }
    if (name.starts_with("%lanemask_")) {
        const std::string_view relation = name.substr(name.size() - 2);
        return lanesOf([&](int lane) {
            const Mask own = Mask{1} << lane;
            return (relation[0] == 'l' ? own - 1 : 0) | (relation[0] == 'g' ? ~(own | (own - 1)) : 0) |
                   (relation[1] != 't' ? own : 0);
        });
    }
    const Machine& machine = execution.machine;
    for (const auto& [known, value] :
         {std::pair<std::string_view, std::int64_t>("WARP_SZ", warpSize),
          {"%warpid", execution.warp.number},
          {"%smid", 0},
          {"%nsmid", 1},
          {"%clock", machine.steps},
          {"%clock64", machine.steps},
          {"%globaltimer", machine.steps},
          {"%dynamic_smem_size", machine.setup.launch.sharedBytes},
          {"%reserved_smem_offset_1",
           addresses::toShared(addresses::of(machine.trace.arrays.size() - 1, machine.trace.arrays.back()))}}) {
        if (name == known) {
            return uniform(value);
        }
    }
    throw ptx::Unsupported();
}

} // namespace

Machine::Machine(const ptx::Module& program, const Setup& given, const Catalogue& atoms, bool checksRaces)
    : module(program), setup(given), catalogue(atoms), trace{given.launch.grid, given.launch.block, given.arrays} {
    trace.wording = given.launch.wording;
    trace.notes = given.notes;
    if (checksRaces) {
        races.emplace(trace, ordering);
    }
    for (Array& array : trace.arrays) {
        const auto variable = std::ranges::find(module.variables, array.symbol, &ptx::Variable::name);
        for (std::size_t i = 0; variable != module.variables.end() && i < variable->pointers.size(); ++i) {
            const auto& [offset, target] = variable->pointers[i];
            if (const Bits address = addressOf(target) + target.value; offset + 8 <= std::ssize(array.contents)) {
                std::memcpy(array.contents.data() + offset, &address, 8);
            }
        }
    }
}

Bits Machine::addressOf(const Term& term) const {
    if (term.kind == Term::Kind::Function) {
        return addresses::inSlot(addresses::codeSlot, term.index);
    }
    const std::size_t index = setup.arrayOfVariable[term.index];
    const Bits generic = addresses::of(index, trace.arrays[index]);
    return trace.arrays[index].space == Space::Shared ? addresses::toShared(generic) : generic;
}

const ptx::Argument& Execution::argument(std::size_t place) const {
    if (place >= instruction.arguments.size()) {
        throw ptx::Unsupported();
    }
    return instruction.arguments[place];
}

const Term& Execution::term(std::size_t place, std::size_t part) const {
    if (part >= argument(place).terms.size()) {
        throw ptx::Unsupported();
    }
    return instruction.arguments[place].terms[part];
}

Lanes Execution::read(const Term& source) const {
    switch (source.kind) {
    case Term::Kind::Register: {
        const Lanes& held = warp.registers[context.firstRegister + source.index];
        if (source.value == 0 && !source.isNegated) {
            return held;
        }
        return lanesOf([&](int lane) { return source.isNegated ? ~held[lane] & 1 : held[lane] + source.value; });
    }
    case Term::Kind::Variable:
    case Term::Kind::Function:
        return uniform(machine.addressOf(source) + source.value);
    case Term::Kind::InFrame:
        return uniform(addresses::inSlot(addresses::stackSlot, context.frameStart) + source.value);
    case Term::Kind::Name:
        return specialRegister(*this, machine.module.functions[context.function].names[source.index]);
    default:
        return uniform(source.value);
    }
}

void Execution::write(const Term& target, const Lanes& values) const {
    if (target.kind == Term::Kind::Nothing) {
        return;
    }
    if (target.kind != Term::Kind::Register) {
        throw ptx::Unsupported();
    }
    Lanes& held = warp.registers[context.firstRegister + target.index];
    if (lanes == ~Mask{0}) {
        held = values;
    } else {
        forEachLane(lanes, [&](int lane) { held[lane] = values[lane]; });
    }
}

Lanes Execution::addressesOf(std::size_t place, Space space) const {
    Lanes all = read(term(place));
    if (space == Space::Shared) {
        std::ranges::transform(all, all.begin(), addresses::fromShared);
    }
    return all;
}

void Execution::halt(Finding::Kind kind, const std::string& what) const {
    const ThreadId id{machine.block, threadOf(std::countr_zero(lanes))};
    machine.trace.report({.kind = kind, .line = line(), .thread = id, .access = machine.now()},
                         [&] { return machine.trace.nameOf(id) + ' ' + what; });
    throw Halt();
}

} // namespace warplens::trace
