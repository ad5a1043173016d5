#pragma once

// What a SYCL scheduler makes of the accessors that a sequence of launches declares.

#include "core/kernel/trace/report.hpp"

namespace warplens::trace {

/// Launch `to` waits for launch `from`. They count from 0.
struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string buffer;
    std::string_view why; ///< "read after write" and so on.
};

/// A buffer's contents, between the host and the device.
struct BufferCopy {
    std::string buffer;
    std::size_t launch = 0; ///< The first that uses it, or for a copy back the last that writes it.
    bool isToDevice = true;
    bool isSaved = false; ///< By `no_init`, so it is not made.
};

struct Graph {
    std::vector<Edge> edges;
    std::vector<BufferCopy> copies;
};

/// A reader waits for the last writer, and a writer for the readers since that or else for that. USM makes neither
/// edges nor copies. CUDA launches only follow each other.
[[nodiscard]] Graph graphOf(const Sequence& sequence);

[[nodiscard]] std::string toString(const Edge& edge);
[[nodiscard]] std::string toString(const BufferCopy& copy);

/// "read", "write, no_init", "USM".
[[nodiscard]] std::string toString(const Declared& declared);
/// What a launch really did to the array of that name: "read", "write", "read, write" or "nothing".
[[nodiscard]] std::string usageOf(const Report& report, std::string_view name);

} // namespace warplens::trace
