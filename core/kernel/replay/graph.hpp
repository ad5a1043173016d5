#pragma once

// The dependencies and copies that a SYCL scheduler derives from the accessors of a sequence of launches.

#include "core/kernel/trace/report.hpp"

namespace warplens::trace {

/// Says that the launch `to` waits for the launch `from`. Launches are counted from 0.
struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string buffer;
    std::string_view why; ///< The kind of dependency, such as "read after write".
};

/// A copy of a buffer's contents between the host and the device.
struct BufferCopy {
    std::string buffer;
    std::size_t launch = 0; ///< The first launch that uses the buffer, or for a copy back the last one that writes it.
    bool isToDevice = true;
    bool isSaved = false; ///< True if `no_init` makes the copy unnecessary, so that it is not made.
};

struct Graph {
    std::vector<Edge> edges;
    std::vector<BufferCopy> copies;
};

/// Builds the scheduler's graph. A reader waits for the buffer's last writer. A writer waits for the readers since that
/// writer, or for the writer itself if there are none. USM makes neither edges nor copies, and CUDA launches simply
/// follow each other.
[[nodiscard]] Graph graphOf(const Sequence& sequence);

[[nodiscard]] std::string toString(const Edge& edge);
[[nodiscard]] std::string toString(const BufferCopy& copy);

/// The declared access mode, such as "read", "write, no_init" or "USM".
[[nodiscard]] std::string toString(const Declared& declared);
/// What a launch really did to the array of that name: "read", "write", "read, write" or "nothing".
[[nodiscard]] std::string usageOf(const Report& report, std::string_view name);

} // namespace warplens::trace
