#include "core/kernel/run/recorder.hpp"

#include "core/kernel/sim/transfer.hpp"

namespace warplens::trace {

void Recorder::accessed(const ArrayAccess& access) {
    if (m_trace.arrays[access.array].isInternal) {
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
                                request.continues});
    LaneOffsets offsets;
    std::uint32_t* lastOffset = offsets.data();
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
}

void Recorder::barrierCompleted(const BarrierCompletion& completion) {
    const std::size_t block = completion.block.number;
    m_barrierLines.resize(std::max(m_barrierLines.size(), block + 1));
    m_barrierLines[block].push_back(completion.waiting.empty() ? 0 : completion.waiting.front().line());
}

void Recorder::finish() {
    for (std::uint32_t block = 0; block < m_barrierLines.size(); ++block) {
        for (const std::int32_t line : m_barrierLines[block]) {
            m_trace.barriers.push_back({block, line});
        }
    }
    std::deque<Access>& accesses = m_trace.accesses;
    if (std::ranges::is_sorted(accesses, {}, &Access::block)) {
        return;
    }
    for (Finding& finding : m_trace.findings) {
        const std::uint32_t block = finding.thread.block;
        std::size_t before = 0;
        for (std::size_t place = 0; place < accesses.size(); ++place) {
            before += std::pair(accesses[place].block, place) < std::pair(block, finding.access) ? 1 : 0;
        }
        finding.access = before;
    }
    std::ranges::sort(accesses, {}, [](const Access& access) { return std::pair(access.block, access.firstOffset); });
}

} // namespace warplens::trace
