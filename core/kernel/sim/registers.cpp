#include "core/kernel/sim/registers.hpp"

namespace warplens::trace {

void RegisterFile::write(std::size_t row, const Lanes& values, Mask some, Mask live) {
    if (some == 0) {
        return;
    }
    const Bits first = values[std::countr_zero(some)];
    Bits differences = some == live ? first ^ values[warpSize - 1 - std::countl_zero(some)] : 1;
    if (differences == 0 && some == allLanes) {
        for (const Bits value : values) {
            differences |= value ^ first;
        }
    } else if (differences == 0) {
        forEachLane(some, [&](int lane) { differences |= values[lane] ^ first; });
    }
    if (differences == 0) {
        setUniform(row, first);
    } else if (some == allLanes) {
        toOverwrite(row) = values;
    } else {
        Lanes& held = toChange(row);
        forEachLane(some, [&](int lane) { held[lane] = values[lane]; });
    }
}

} // namespace warplens::trace
