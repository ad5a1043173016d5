#include "core/kernel/sim/state.hpp"

#include "core/kernel/sim/observer.hpp"
#include "core/kernel/trace/addresses.hpp"

namespace warplens::trace {

LaunchState::LaunchState(const ptx::Module& code, const Setup& given, Program& decoded)
    : module(code), setup(given), program(decoded), trace{.grid = given.launch.grid,
                                                          .block = given.launch.block,
                                                          .arrays = given.arrays,
                                                          .wording = given.launch.wording,
                                                          .notes = given.notes,
                                                          .lines = code.lines} {
    program.forgetVariables();
    for (Array& array : trace.arrays) {
        const auto variable = std::ranges::find(module.variables, array.symbol, &ptx::Variable::name);
        for (std::size_t i = 0; variable != module.variables.end() && i < variable->pointers.size(); ++i) {
            const auto& [offset, target] = variable->pointers[i];
            if (const Bits address = addressOf(target) + target.value; offset + 8 <= array.contents.size()) {
                array.contents.write(offset, {reinterpret_cast<const std::uint8_t*>(&address), 8});
            }
        }
    }
}

Bits LaunchState::addressOf(const ptx::Term& term) const {
    if (term.kind == ptx::Term::Kind::Function) {
        return addresses::inSlot(addresses::codeSlot, term.index);
    }
    const std::size_t index = setup.arrayOfVariable[term.index];
    const Bits generic = addresses::of(index, trace.arrays[index]);
    return trace.arrays[index].space == Space::Shared ? addresses::toShared(generic) : generic;
}

void LaunchState::add(Observer& observer) {
    observers.push_back(&observer);
}

void LaunchState::add(ValueObserver& observer) {
    observers.push_back(&observer);
    valueObservers.push_back(&observer);
    watchesStacks = watchesStacks || observer.wantsCleanStacks();
}

} // namespace warplens::trace
