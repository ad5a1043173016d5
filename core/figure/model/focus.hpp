#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// The threads that keep their colour while the rest are dimmed.
///
/// It is written as numbers and ranges of threads (`0,4-7`), warps (`warp 2`) or lanes (`lanes 0-3`). Lanes narrow the
/// warps that are named with them, so `warp 1 lane 0` is thread 32 where a warp has 32 lanes.
class Focus {
public:
    Focus() = default;
    /// Throws InputError.
    explicit Focus(std::string_view text);

    /// An empty focus dims nothing.
    [[nodiscard]] bool empty() const { return m_threads.empty() && m_warps.empty() && m_lanes.empty(); }
    [[nodiscard]] bool contains(std::int32_t thread, std::int32_t lanesPerWarp) const;
    /// Throws InputError if the focus names a lane that a warp of `lanesPerWarp` lanes does not have.
    void requireLanesBelow(std::int32_t lanesPerWarp) const;
    /// The thread, if the focus is one thread's number.
    [[nodiscard]] std::optional<std::int32_t> onlyThread() const;

    /// As it was written.
    [[nodiscard]] const std::string& text() const { return m_text; }
    /// "threads 0, 4–7", "lanes 0–3 of warp 2".
    [[nodiscard]] std::string description() const;

    bool operator==(const Focus& other) const { return m_text == other.m_text; }

private:
    struct Range {
        std::int32_t first = 0;
        std::int32_t last = 0;
    };
    using Ranges = std::vector<Range>;

    [[nodiscard]] Ranges& rangesNamed(std::string_view word);

    std::string m_text;
    Ranges m_threads;
    Ranges m_warps;
    Ranges m_lanes;
};

} // namespace warplens
