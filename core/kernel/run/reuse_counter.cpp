#include "core/kernel/run/reuse_counter.hpp"

#include <cstring>

namespace warplens::trace {
namespace {

/// How many elements the lanes touch, counting each lane by itself.
std::int64_t elementsTouched(const ArrayAccess& access, Offset elementBytes) {
    const Offset bytes = access.request.bytes;
    if (((elementBytes & (elementBytes - 1)) | ((access.pattern.anyBits | bytes) & (bytes - 1))) == 0) {
        const std::int64_t lanes = access.lanes == allLanes ? warpSize : std::popcount(access.lanes);
        return lanes * std::max(1, access.request.bytes >> std::countr_zero(elementBytes));
    }
    Offset count = 0;
    forEachLane(access.lanes, [&](int lane) {
        count += (access.offsets[lane] + bytes - 1) / elementBytes - access.offsets[lane] / elementBytes + 1;
    });
    return static_cast<std::int64_t>(count);
}

/// Calls `visit(offset, bytes)` for the bytes that the lanes touch, joining those of neighbouring lanes.
template <class Visit>
void forEachPart(const ArrayAccess& access, const Visit& visit) {
    const std::size_t bytes = access.request.bytes;
    if (access.pattern.isUniform || access.pattern.isContiguous) {
        visit(access.offsets[0], access.pattern.isUniform ? bytes : warpSize * bytes);
        return;
    }
    Offset begin = access.offsets[0];
    Offset end = begin;
    for (const Offset offset : access.offsets) {
        if (offset - begin > end - begin) {
            visit(begin, end - begin);
            begin = end = offset;
        }
        end = std::max(end, offset + bytes);
    }
    visit(begin, end - begin);
}

} // namespace

ReuseCounter::ReuseCounter(Trace& trace, bool countsShared) : m_trace(trace), m_countsShared(countsShared) {
    trace.reuse.resize(trace.arrays.size());
}

void ReuseCounter::blockStarted(const Block& block) {
    m_sharedReads.resize(std::max(m_sharedReads.size(), block.slot + 1));
    m_sharedReads[block.slot].accesses.assign(m_trace.arrays.size(), 0);
    m_sharedReads[block.slot].isRead.assign(m_countsShared ? block.shared.size() : 0, 0);
}

void ReuseCounter::blockFinished(const Block& block) {
    countShared(m_sharedReads[block.slot].isRead);
}

void ReuseCounter::accessed(const ArrayAccess& access) {
    const Array& array = m_trace.arrays[access.array];
    if (array.space == Space::Shared && !m_countsShared) {
        return;
    }
    Reuse& reuse = m_trace.reuse[access.array];
    const std::int32_t line = access.execution.line();
    // The factor is odd, so no two accesses have the same hash.
    const Bits hash = (Bits{1} << 63U | Bits{access.array} << 34U | static_cast<Bits>(access.request.op) << 32U |
                       static_cast<Bits>(line)) *
                      0x9E3779B97F4A7C15U;
    if (std::exchange(m_notedLines[hash >> 56U], hash) != hash) {
        reuse.lines.emplace(access.request.op, line);
    }
    const bool isRead = access.request.op == Op::Read;
    (isRead ? reuse.reads : reuse.writes) += elementsTouched(access, array.type.elementBytes);
    if (array.space != Space::Shared) {
        ByteSet& bytes = isRead ? reuse.readBytes : reuse.writtenBytes;
        forEachPart(access, [&](Offset offset, std::size_t length) { bytes.insert(offset, length); });
    } else if (isRead) {
        markShared(access, array);
    }
}

void ReuseCounter::markShared(const ArrayAccess& access, const Array& array) {
    SharedReads& reads = m_sharedReads[access.owner.slot];
    std::int64_t& count = reads.accesses[access.array];
    if (count < 0) {
        return;
    }
    std::uint8_t* const marks = reads.isRead.data() + array.sharedOffset;
    forEachPart(access, [marks](Offset offset, std::size_t length) {
        length == 4 ? std::memset(marks + offset, 1, 4) : std::memset(marks + offset, 1, length);
    });
    if (++count; (count & (count - 1)) == 0 && std::memchr(marks, 0, array.bytes) == nullptr) {
        count = -1;
    }
}

void ReuseCounter::countShared(std::vector<std::uint8_t>& isRead) {
    for (std::size_t index = 0; index < m_trace.arrays.size() && !isRead.empty(); ++index) {
        const Array& array = m_trace.arrays[index];
        Reuse& reuse = m_trace.reuse[index];
        const std::int64_t size = array.type.elementBytes;
        for (std::int64_t at = 0; array.space == Space::Shared && reuse.reads > 0 && at < array.bytes; at += size) {
            const std::span element(&isRead[array.sharedOffset + at], std::min(size, array.bytes - at));
            reuse.elementsRead += std::ranges::any_of(element, std::identity()) ? 1 : 0;
        }
    }
    isRead.clear();
}

void ReuseCounter::finish() {
    std::ranges::for_each(m_sharedReads, [&](SharedReads& reads) { countShared(reads.isRead); });
}

} // namespace warplens::trace
