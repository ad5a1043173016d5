#include "core/kernel/sim/lanes.hpp"

namespace warplens::trace {
namespace {

WARPLENS_VECTORIZED void broadcast(Lanes& lanes, Bits value) {
    lanes.fill(value);
}

} // namespace

void fillLanes(Lanes& lanes, Bits value) {
    broadcast(lanes, value);
}

} // namespace warplens::trace
