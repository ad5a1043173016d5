#pragma once

#include "core/kernel/trace/byte_set.hpp"

#include <functional>
#include <span>

namespace warplens::trace {

/// The bytes of an array. They cost memory only on the pages that have been written, and a copy costs next to nothing.
class Contents {
public:
    static constexpr std::uint64_t pageBytes = 4096;
    /// Computes the bytes from an offset on.
    using Generator = std::function<void(std::uint64_t offset, std::span<std::uint8_t> bytes)>;

    Contents() = default;
    /// `size` bytes, in which `pattern` repeats. An empty pattern stands for zeros.
    Contents(std::int64_t size, std::vector<std::uint8_t> pattern);
    Contents(std::int64_t size, Generator generator) : m_size(size), m_generator(std::move(generator)) {}
    explicit Contents(const std::vector<std::uint8_t>& bytes) : Contents(std::ssize(bytes), bytes) {}

    [[nodiscard]] std::int64_t size() const { return m_size; }
    /// The same contents with another size. Where they are longer, they go on as they began.
    [[nodiscard]] Contents resized(std::int64_t size) const {
        Contents copy = *this;
        copy.m_size = size;
        return copy;
    }
    [[nodiscard]] bool isEmpty() const { return m_size == 0; }

    void read(std::uint64_t offset, std::span<std::uint8_t> bytes) const;
    void write(std::uint64_t offset, std::span<const std::uint8_t> bytes);
    /// Takes over some bytes of other contents.
    void copy(const Contents& from, const ByteSet& bytes);
    /// Up to 8 bytes as an unsigned number.
    [[nodiscard]] std::uint64_t numberAt(std::uint64_t offset, std::size_t bytes) const;
    [[nodiscard]] std::vector<std::uint8_t> bytes() const;

    /// The byte at `offset`, which the rest of its page follows. The pointer is good until the next change.
    [[nodiscard]] const std::uint8_t* toRead(std::uint64_t offset) {
        const std::uint8_t* const stored = find(offset);
        return stored != nullptr ? stored : toWrite(offset);
    }
    /// The same for changing them. The pointer is good until the contents are copied.
    [[nodiscard]] std::uint8_t* toWrite(std::uint64_t offset) {
        const std::uint64_t page = offset / pageBytes;
        return m_pages.own(page, [&](Page& added) { readInitial(page * pageBytes, added); }).data() +
               offset % pageBytes;
    }

    bool operator==(const Contents& other) const { return bytes() == other.bytes(); }

private:
    using Page = std::array<std::uint8_t, pageBytes>;

    /// Null if the byte must first be generated.
    [[nodiscard]] const std::uint8_t* find(std::uint64_t offset) const {
        if (const Page* const page = m_pages.find(offset / pageBytes)) {
            return page->data() + offset % pageBytes;
        }
        return m_pattern ? m_pattern->data() + offset % m_period : nullptr;
    }
    /// Reads up to a page of what the bytes were at first.
    void readInitial(std::uint64_t offset, std::span<std::uint8_t> bytes) const;

    std::int64_t m_size = 0;
    std::uint64_t m_period = 1;
    /// One period, and then as much of the next ones as a page is long.
    std::shared_ptr<const std::vector<std::uint8_t>> m_pattern;
    Generator m_generator;
    PageTable<Page> m_pages;
};

} // namespace warplens::trace
