#include "core/kernel/run/cost_counter.hpp"

namespace warplens::trace {
namespace {

WarpAccess warpAccessOf(const ArrayAccess& access, const Array& array) {
    const MemoryRequest& request = access.request;
    WarpAccess lanes{{request.op != Op::Read, request.bytes, request.matrices}};
    lanes.addresses.fill(inactive);
    forEachLane(access.lanes, [&](int lane) {
        lanes.addresses[lane] = array.sharedOffset + static_cast<std::int64_t>(access.offsets[lane]);
    });
    return lanes;
}

/// Returns true if the distances were these already.
WARPLENS_VECTORIZED bool replaceDistances(LaneOffsets& distances, const LaneOffsets& offsets) {
    const Offset first = offsets[0];
    Offset differences = 0;
    WARPLENS_EACH_LANE
    for (int lane = 0; lane < warpSize; ++lane) {
        differences |= distances[lane] ^ (offsets[lane] - first);
        distances[lane] = offsets[lane] - first;
    }
    return differences == 0;
}

} // namespace

void CostCounter::accessed(const ArrayAccess& access) {
    const Execution& execution = access.execution;
    const MemoryRequest& request = access.request;
    const Array& array = execution.launch.trace.arrays[access.array];
    const bool isShared = array.space == Space::Shared;
    if (request.isWarpWide || request.isOfBarrier || array.space == Space::Constant || array.isInternal ||
        (isShared && (request.op == Op::Atomic || request.bytes > nvidia.maxVectorBytes))) {
        return;
    }
    const Bits key = execution.site() + access.array * maxPayloadBytes + request.bytes;
    auto& [recentKey, recent] = m_recent[(key >> 32U) % m_recent.size()];
    recent = std::exchange(recentKey, key) == key && recent != nullptr ? recent : &m_lastRequests[key];
    LastRequest& last = *recent;
    if (last.sum == nullptr) {
        const LineCost none{execution.line(), array.name, array.space, request.op, 0, {}, {}, access.array};
        last.sum = &m_costs.try_emplace(none.key(), none).first->second;
    }
    LineCost& sum = *last.sum;
    const Offset phase =
        (array.sharedOffset + access.offsets[0]) & ((isShared ? nvidia.bytesPerBank : nvidia.sectorBytes) - 1);
    if (!replaceDistances(last.distances, access.offsets) || last.lanes != access.lanes || last.phase != phase) {
        const WarpAccess lanes = warpAccessOf(access, array);
        last.lanes = access.lanes;
        last.phase = phase;
        last.cost = isShared ? costOf(lanes) : sectorsOf(lanes);
        if (sum.requests == 0 || last.cost.excess() > sum.worst.cost.excess()) {
            sum.worst = {lanes, last.cost, execution.block.number, static_cast<std::int32_t>(execution.warp.number),
                         array.sharedOffset};
        }
    }
    ++sum.requests;
    sum.cost = {sum.cost.actual + last.cost.actual, sum.cost.ideal + last.cost.ideal};
}

std::vector<LineCost> CostCounter::costs() const {
    std::vector<LineCost> costs(m_costs.size());
    std::ranges::transform(m_costs, costs.begin(), [](const auto& entry) { return entry.second; });
    return costs;
}

} // namespace warplens::trace
