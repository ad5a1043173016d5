#pragma once

#include "core/kernel/trace/page_table.hpp"

#include <functional>

namespace warplens::trace {

/// Some of the bytes of an array, by their offsets. It costs a bit for each byte near those that it holds.
class ByteSet {
public:
    void insert(std::uint64_t offset, std::uint64_t bytes) {
        if (offset % wordBits + bytes < wordBits) {
            wordAt(offset) |= ((Word{1} << bytes) - 1) << offset % wordBits;
        } else {
            insertLong(offset, bytes);
        }
    }
    void insert(const ByteSet& other);

    [[nodiscard]] bool contains(std::uint64_t offset) const {
        const Page* const page = m_pages.find(offset / pageBits);
        return page != nullptr && ((*page)[offset % pageBits / wordBits] >> offset % wordBits & 1U) != 0;
    }
    /// It takes as long as this set is large, whatever the size of the other.
    [[nodiscard]] bool intersects(const ByteSet& other) const;
    [[nodiscard]] bool includes(const ByteSet& other) const;
    /// Calls `visit(begin, end)` for each longest run of consecutive bytes, in ascending order.
    void forEachRun(const std::function<void(std::uint64_t begin, std::uint64_t end)>& visit) const;
    /// How many elements of that size have a byte in the set.
    [[nodiscard]] std::int64_t elements(std::int64_t elementBytes) const;

private:
    using Word = std::uint64_t;
    static constexpr std::uint64_t wordBits = 64;
    static constexpr std::uint64_t pageBits = 16384;
    using Page = std::array<Word, pageBits / wordBits>;

    [[nodiscard]] Word& wordAt(std::uint64_t offset) {
        return m_pages.own(offset / pageBits)[offset % pageBits / wordBits];
    }
    void insertLong(std::uint64_t offset, std::uint64_t bytes);

    PageTable<Page> m_pages;
};

} // namespace warplens::trace
