#include "core/kernel/ptx/arithmetic.hpp"
#include "core/kernel/sim/operations.hpp"

namespace warplens::trace {
namespace {

using Offerings = std::array<Offering, warpSize>;

/// PTX ISA, "shfl.sync". From a lane that takes no part the value is undefined; Hopper gives 0 for one that has left.
Exchange shuffle(const ptx::Opcode& opcode) {
    return [mode = opcode.choice({"up", "down", "bfly", "idx"}).value_or(3)](int lane, Mask members,
                                                                             const Offerings& offerings) {
        const auto [value, selector, clamp] = offerings[lane].values;
        const auto distance = static_cast<int>(selector & 31);
        const auto segment = static_cast<int>(clamp >> 8 & 31);
        const int bound = (lane & segment) | (static_cast<int>(clamp & 31) & ~segment);
        const int source = std::array{lane - distance, lane + distance, lane ^ distance,
                                      (lane & segment) | (distance & ~segment)}[mode];
        if (mode == 0 ? source < bound : source > bound) {
            return Outcome{value, false};
        }
        return Outcome{(members >> source & 1) != 0 ? offerings[source].values[0] : 0, true};
    };
}

Exchange vote(const ptx::Opcode& opcode) {
    return [mode = opcode.choice({"ballot", "all", "any", "uni"}).value_or(0)](int, Mask members,
                                                                               const Offerings& offerings) {
        const Mask ayes = lanesWhere(members, [&](int lane) { return (offerings[lane].values[0] & 1) != 0; });
        const bool holds = std::array{false, ayes == members, ayes != 0, ayes == 0 || ayes == members}[mode];
        return Outcome{mode == 0 ? ayes : static_cast<Mask>(holds)};
    };
}

Exchange match(const ptx::Opcode& opcode) {
    return [type = opcode.type(), needsAll = opcode.has("all")](int lane, Mask members, const Offerings& offerings) {
        const Mask alike = lanesWhere(members, [&](int other) {
            return type.extended(offerings[other].values[0] ^ offerings[lane].values[0]) == 0;
        });
        return Outcome{needsAll && alike != members ? 0 : alike, alike == members};
    };
}

Exchange reduction(const ptx::Opcode& opcode) {
    return [combine = ptx::combinerOf(opcode)](int lane, Mask members, const Offerings& offerings) {
        Outcome outcome{offerings[lane].values[0]};
        forEachLane(members & ~(Mask{1} << lane),
                    [&](int other) { outcome.value = combine({outcome.value, offerings[other].values[0]}); });
        return outcome;
    };
}

} // namespace

Exchange exchangeOf(const ptx::Opcode& opcode) {
    if (opcode.name() == "elect") {
        return [](int lane, Mask members, const Offerings&) {
            return Outcome{static_cast<Bits>(std::countr_zero(members)), lane == std::countr_zero(members)};
        };
    }
    for (const auto& [name, make] :
         {std::pair("shfl", &shuffle), {"vote", &vote}, {"match", &match}, {"redux", &reduction}}) {
        if (opcode.name() == name && opcode.has("sync")) {
            return make(opcode);
        }
    }
    return {};
}

} // namespace warplens::trace
