#include "core/kernel/trace/contents.hpp"

#include <algorithm>

namespace warplens::trace {
namespace {

/// Calls `visit(offset, part)` for the part of `bytes` that lies on each page.
template <class Byte, class Visit>
void forEachPagePart(std::uint64_t offset, std::span<Byte> bytes, const Visit& visit) {
    while (!bytes.empty()) {
        const std::size_t length = std::min(bytes.size(), Contents::pageBytes - offset % Contents::pageBytes);
        visit(offset, bytes.first(length));
        offset += length;
        bytes = bytes.subspan(length);
    }
}

} // namespace

Contents::Contents(std::int64_t size, std::vector<std::uint8_t> pattern)
    : m_size(size), m_period(std::max<std::size_t>(1, pattern.size())) {
    pattern.resize(m_period + pageBytes);
    for (std::size_t i = 0; i < pageBytes; ++i) {
        pattern[m_period + i] = pattern[i];
    }
    m_pattern = std::make_shared<const std::vector<std::uint8_t>>(std::move(pattern));
}

void Contents::readInitial(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
    if (m_pattern) {
        std::copy_n(m_pattern->data() + offset % m_period, bytes.size(), bytes.data());
    } else if (m_generator) {
        m_generator(offset, bytes);
    }
}

void Contents::read(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
    forEachPagePart(offset, bytes, [&](std::uint64_t at, std::span<std::uint8_t> part) {
        if (const std::uint8_t* const stored = find(at)) {
            std::copy_n(stored, part.size(), part.data());
        } else {
            readInitial(at, part);
        }
    });
}

void Contents::write(std::uint64_t offset, std::span<const std::uint8_t> bytes) {
    forEachPagePart(offset, bytes, [&](std::uint64_t at, std::span<const std::uint8_t> part) {
        std::ranges::copy(part, toWrite(at));
    });
}

std::uint64_t Contents::numberAt(std::uint64_t offset, std::size_t bytes) const {
    std::uint64_t number = 0;
    read(offset, {reinterpret_cast<std::uint8_t*>(&number), bytes});
    return number;
}

std::vector<std::uint8_t> Contents::bytes() const {
    std::vector<std::uint8_t> all(m_size);
    read(0, all);
    return all;
}

void Contents::copy(const Contents& from, const ByteSet& bytes) {
    bytes.forEachRun([&](std::uint64_t begin, std::uint64_t end) {
        while (begin < end) {
            const std::uint64_t length = std::min(end - begin, pageBytes - begin % pageBytes);
            from.read(begin, {toWrite(begin), length});
            begin += length;
        }
    });
}

} // namespace warplens::trace
