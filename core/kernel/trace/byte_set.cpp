#include "core/kernel/trace/byte_set.hpp"

#include <algorithm>
#include <bit>

namespace warplens::trace {

void ByteSet::insertLong(std::uint64_t offset, std::uint64_t bytes) {
    for (const std::uint64_t end = offset + bytes; offset < end;) {
        const std::uint64_t length = std::min(end - offset, wordBits - offset % wordBits);
        wordAt(offset) |= ~Word{0} >> (wordBits - length) << offset % wordBits;
        offset += length;
    }
}

void ByteSet::insert(const ByteSet& other) {
    other.m_pages.forEach([&](std::uint64_t number, const Page& added) {
        Page& page = m_pages.own(number);
        std::ranges::transform(page, added, page.begin(), std::bit_or());
    });
}

bool ByteSet::intersects(const ByteSet& other) const {
    Word common = 0;
    m_pages.forEach([&](std::uint64_t number, const Page& page) {
        const Page* const theirs = other.m_pages.find(number);
        for (std::size_t i = 0; theirs != nullptr && i < page.size(); ++i) {
            common |= page[i] & (*theirs)[i];
        }
    });
    return common != 0;
}

bool ByteSet::includes(const ByteSet& other) const {
    Word missing = 0;
    other.m_pages.forEach([&](std::uint64_t number, const Page& theirs) {
        const Page* const page = m_pages.find(number);
        for (std::size_t i = 0; i < theirs.size(); ++i) {
            missing |= theirs[i] & ~(page != nullptr ? (*page)[i] : 0);
        }
    });
    return missing == 0;
}

void ByteSet::forEachRun(const std::function<void(std::uint64_t begin, std::uint64_t end)>& visit) const {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    const auto startAt = [&](std::uint64_t offset) {
        if (end > begin) {
            visit(begin, end);
        }
        begin = offset;
    };
    m_pages.forEach([&](std::uint64_t number, const Page& page) {
        for (std::size_t i = 0; i < page.size(); ++i) {
            // Adding its lowest bit to a word clears that bit's run.
            for (Word left = page[i]; left != 0; left &= left + (left & (0 - left))) {
                const int first = std::countr_zero(left);
                const std::uint64_t offset = number * pageBits + i * wordBits + first;
                if (offset != end) {
                    startAt(offset);
                }
                end = offset + std::countr_one(left >> first);
            }
        }
    });
    startAt(end);
}

std::int64_t ByteSet::elements(std::int64_t elementBytes) const {
    const auto size = static_cast<std::uint64_t>(elementBytes);
    std::uint64_t count = 0;
    std::uint64_t next = 0;
    forEachRun([&](std::uint64_t begin, std::uint64_t end) {
        const std::uint64_t first = std::max(next, begin / size);
        next = (end + size - 1) / size;
        count += next - first;
    });
    return static_cast<std::int64_t>(count);
}

} // namespace warplens::trace
