#include "core/kernel/run/recorder.hpp"

#include "core/kernel/sim/transfer.hpp"

namespace warplens::trace {

void Recorder::accessed(const ArrayAccess& access) {
    if (m_trace.arrays[access.array].isInternal || !logs(access.execution.block)) {
        return;
    }
    const Execution& execution = access.execution;
    const MemoryRequest& request = access.request;
    const auto byte = [](auto number) { return static_cast<std::uint8_t>(number); };
    const auto word = [](auto number) { return static_cast<std::uint32_t>(number); };
    m_trace.accesses.push_back({execution.block.number, word(m_trace.offsets.size()), access.lanes, execution.line(),
                                execution.block.barriersPassed, word(execution.site() >> 32U),
                                word(m_trace.written.size()), byte(execution.warp.number), byte(access.array),
                                request.op, byte(request.bytes), byte(request.matrices), request.isWarpWide,
                                request.continues, request.engine(), request.isOfBarrier,
                                byte(&access.owner != &execution.block ? access.owner.rank + 1 : 0)});
    LaneOffsets offsets;
    Offset* lastOffset = offsets.data();
    forEachLane(access.lanes, [&](int lane) { *lastOffset++ = access.offsets[lane]; });
    m_trace.offsets.insert(m_trace.offsets.end(), offsets.data(), lastOffset);
    if (request.op != Op::Read && m_keepsWritten) {
        std::array<std::uint8_t, sizeof(Payload)> written;
        std::uint8_t* lastByte = written.data();
        forEachLane(access.lanes, [&](int lane) {
            copyBytes(lastByte, access.stored[lane].data(), request.bytes);
            lastByte += request.bytes;
        });
        m_trace.written.insert(m_trace.written.end(), written.data(), lastByte);
    }
    m_isFull = !Work{.warpAccesses = std::ssize(m_trace.accesses),
                     .laneAccesses = std::ssize(m_trace.offsets),
                     .writtenBytes = std::ssize(m_trace.written)}
                    .fitsLog();
    if (m_isFull && !m_onlyBlock) {
        m_trace.accesses = std::deque<Access>();
        m_trace.offsets = std::deque<Offset>();
        m_trace.written = std::deque<std::uint8_t>();
        m_barrierLines.clear();
    }
}

void Recorder::barrierCompleted(const BarrierCompletion& completion) {
    if (logs(completion.block)) {
        m_barrierLines[completion.block.number].push_back(
            completion.waiting.empty() ? 0 : completion.waiting.front().line());
    }
}

void Recorder::finish() {
    m_trace.isLogged = !m_isFull;
    for (const auto& [block, lines] : m_barrierLines) {
        for (const std::int32_t line : lines) {
            m_trace.barriers.push_back({block, line});
        }
    }
    if (std::deque<Access>& accesses = m_trace.accesses; !std::ranges::is_sorted(accesses, {}, &Access::block)) {
        std::ranges::sort(accesses, {},
                          [](const Access& access) { return std::pair(access.block, access.firstOffset); });
    }
}

} // namespace warplens::trace
