#include "core/kernel/run/provenance_tracker.hpp"

namespace warplens::trace {

void ProvenanceTracker::accessed(const ArrayAccess& access) {
    const LaunchState& launch = access.execution.launch;
    const Array& array = launch.trace.arrays[access.array];
    const Op op = access.request.op;
    forEachLane(access.lanes, [&](int lane) {
        std::pair<std::int64_t, SourceSet> last{-1, 0};
        for (int byte = 0; byte < access.request.bytes; ++byte) {
            const Taint given = payloadTaint(lane, byte);
            const std::pair now(static_cast<std::int64_t>(access.offsets[lane] + byte) / array.type.elementBytes,
                                given ? given.tag : 0);
            if (op != Op::Read && !array.isInternal && std::exchange(last, now) != now) {
                m_provenance.record(access.execution.block.accesses, now.first, now.second);
            }
            if (op != Op::Write) {
                setPayloadTaint(lane, byte,
                                array.isInternal ? Taint() : Taint{0xFF, Provenance::of({access.array, now.first})});
            }
        }
    });
}

} // namespace warplens::trace
