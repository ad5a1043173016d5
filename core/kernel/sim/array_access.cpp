#include "core/kernel/sim/array_access.hpp"

#include "core/kernel/sim/progress.hpp"
#include "core/kernel/sim/transfer.hpp"
#include "core/kernel/trace/addresses.hpp"

namespace warplens::trace {
namespace {

bool isAligned(const Array& array, Offset offsets, int bytes) {
    return ((offsets | static_cast<Bits>(array.sharedOffset)) & alignmentBitsOf(bytes)) == 0;
}

/// The top bit of the result is set if an offset is `room` or more.
WARPLENS_VECTORIZED Bits surveyOffsets(const Lanes& addresses, const Addressing& addressing, Offset room, Bits bytes,
                                       Bits log2Granule, Location& location) {
    const Bits addend = addressing.addend;
    const Bits bits = addressing.bits;
    const Bits start = addressing.start;
    const Bits one = bytes != 0 ? 1 : 0; // GCC does not vectorize the shift of a constant.
    const Offset first = ((addresses[0] + addend) & bits) - start;
    Bits any = 0;
    Bits beyond = 0;
    Bits apart = 0;
    Bits gaps = 0;
    Bits granules = 0;
    Offset next = first;
    WARPLENS_EACH_LANE
    for (int lane = 0; lane < warpSize; ++lane) {
        const Offset offset = ((addresses[lane] + addend) & bits) - start;
        location.offsets[lane] = offset;
        any |= offset;
        beyond |= room - 1 - offset;
        apart |= offset ^ first;
        gaps |= offset ^ next;
        granules |= one << (offset >> log2Granule & 63U);
        next += bytes;
    }
    location.pattern = {granules, any, apart == 0, gaps == 0};
    return any | beyond;
}

} // namespace

bool locate(const Lanes& addresses, const Addressing& addressing, Mask lanes, const Array& array, int bytes,
            Location& location) {
    if (lanes != allLanes) {
        location.offsets.fill(addresses[std::countr_zero(lanes)]);
        forEachLane(lanes, [&](int lane) { location.offsets[lane] = addresses[lane]; });
    }
    if (surveyOffsets(lanes == allLanes ? addresses : location.offsets, addressing, roomFor(array.bytes, bytes), bytes,
                      log2GranuleOf(array), location) >>
            63U !=
        0) {
        return false;
    }
    if (isAligned(array, location.pattern.anyBits, bytes)) {
        return true;
    }
    // An array may start where such an access may not, and its offsets then make up for that.
    location.pattern.granules = ~Bits{0};
    return std::ranges::all_of(
        location.offsets, [&](Offset offset) { return ((offset + array.sharedOffset) & alignmentBitsOf(bytes)) == 0; });
}

bool locate(Bits address, const Addressing& addressing, const Array& array, int bytes, Location& location) {
    const Offset offset = ((address + addressing.addend) & addressing.bits) - addressing.start;
    fillLanes(location.offsets, offset);
    location.pattern = {Bits{1} << (offset >> log2GranuleOf(array) & 63U), offset, true};
    return offset < roomFor(array.bytes, bytes) && isAligned(array, offset, bytes);
}

void notePoll(const Execution& execution, std::span<const std::uint8_t> bytes, bool isGlobal) {
    execution.warp.hasPolled = true;
    Polling& polling = execution.block.polling;
    polling.hasPolledGlobal = polling.hasPolledGlobal || isGlobal;
    polling.waitsOnGlobal = polling.waitsOnGlobal || isGlobal;
    for (const std::uint8_t& byte : bytes.first(polling.isWatching ? bytes.size() : 0)) {
        polling.hasWatchedMore = polling.watched.try_emplace(&byte, byte).second || polling.hasWatchedMore;
    }
}

void peek(const Execution& execution, int lane, Bits address, std::span<std::uint8_t> bytes) {
    std::ranges::fill(bytes, 0);
    const auto within = [&](Offset offset, Offset size) {
        return bytes.first(std::min(bytes.size(), size - std::min(offset, size)));
    };
    const std::vector<Array>& arrays = execution.launch.trace.arrays;
    const Bits index = addresses::slotOf(address) - addresses::firstArraySlot;
    const Offset offset = addresses::offsetOf(address);
    if (addresses::isLocal(address)) {
        const Offset inStack = addresses::offsetInStack(address);
        execution.warp.stacks.read(lane, inStack, within(inStack, execution.warp.stacks.size()));
    } else if (index < arrays.size() && arrays[index].space != Space::Shared) {
        arrays[index].contents.read(offset, within(offset, arrays[index].bytes));
    } else if (const std::vector<std::uint8_t>& shared = execution.block.shared;
               index < arrays.size() && offset < shared.size()) {
        std::copy_n(&shared[offset], within(offset, shared.size()).size(), bytes.begin());
    }
}

void announce(const ArrayAccess& access) {
    const Execution& execution = access.execution;
    const MemoryRequest& request = access.request;
    Trace& trace = execution.launch.trace;
    const Array& array = trace.arrays[access.array];
    if (array.space == Space::Global) {
        trace.hasSignals = trace.hasSignals || request.semantics.isStrong;
        if (execution.block.trial != nullptr) {
            execution.block.trial->accessing(access.array, access.offsets.front());
        }
    }
    execution.launch.notify(&Observer::accessed, access);
    if (!array.isInternal) {
        const std::int64_t lanes = access.lanes == allLanes ? warpSize : std::popcount(access.lanes);
        ++execution.block.accesses;
        ++trace.work.warpAccesses;
        trace.work.laneAccesses += lanes;
        trace.work.writtenBytes += request.op != Op::Read ? lanes * request.bytes : 0;
        trace.hasAtomics = trace.hasAtomics || (request.op == Op::Atomic && !request.isOfBarrier);
        trace.hasRemoteWrites = trace.hasRemoteWrites ||
                                (&access.owner != &execution.block && request.op != Op::Read && !request.isOfBarrier);
    }
}

} // namespace warplens::trace
