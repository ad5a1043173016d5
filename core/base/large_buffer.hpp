#pragma once

#include <cstdint>
#include <span>

namespace warplens {

/// Megabytes of zeros, which cost only the pages that are touched. Those are huge pages where the system has them,
/// since faulting a picture in by 4 KiB at a time takes longer than drawing it.
class LargeBuffer {
public:
    /// Throws std::bad_alloc.
    explicit LargeBuffer(std::size_t bytes);
    LargeBuffer(const LargeBuffer&) = delete;
    LargeBuffer& operator=(const LargeBuffer&) = delete;
    ~LargeBuffer();

    [[nodiscard]] std::span<std::uint8_t> bytes() const { return m_bytes; }

private:
    std::size_t m_mappedBytes;
    void* m_mapping;
    std::span<std::uint8_t> m_bytes;
};

} // namespace warplens
