#include "core/base/large_buffer.hpp"

#include <sys/mman.h>

#include <memory>
#include <new>

namespace warplens {
namespace {

constexpr std::size_t hugePageBytes = std::size_t{2} << 20U;

} // namespace

LargeBuffer::LargeBuffer(std::size_t bytes)
    : m_mappedBytes(bytes + 2 * hugePageBytes),
      m_mapping(mmap(nullptr, m_mappedBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (m_mapping == MAP_FAILED) {
        throw std::bad_alloc();
    }
    if (bytes >= hugePageBytes) {
        madvise(m_mapping, m_mappedBytes, MADV_HUGEPAGE);
    }
    void* start = m_mapping;
    std::size_t room = m_mappedBytes;
    m_bytes = {static_cast<std::uint8_t*>(std::align(hugePageBytes, bytes, start, room)), bytes};
}

LargeBuffer::~LargeBuffer() {
    munmap(m_mapping, m_mappedBytes);
}

} // namespace warplens
