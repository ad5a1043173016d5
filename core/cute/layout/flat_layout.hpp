#pragma once

#include "core/cute/layout/layout.hpp"

#include <cstdint>
#include <vector>

namespace warplens {

/// A layout reduced to plain numbers, for evaluating it many times. No offset of it can overflow.
class FlatLayout {
public:
    struct Run {
        std::int64_t extent;
        std::int64_t stride;

        bool operator==(const Run&) const = default;
    };

    /// Throws InputError if `layout` has an unknown integer or a basis stride, or if an offset would overflow.
    explicit FlatLayout(const Layout& layout);

    [[nodiscard]] const std::vector<Run>& runs() const { return m_modes; }
    [[nodiscard]] std::int64_t size() const { return m_size; }
    [[nodiscard]] std::int64_t lowest() const { return m_lowest; }
    [[nodiscard]] std::int64_t highest() const { return m_highest; }

    /// Returns the offset of coordinate number `index`, which is below size().
    [[nodiscard]] std::int64_t operator()(std::int64_t index) const;

    /// Returns the offset of any index. Past size(), the last mode carries on, as it does in CuTe.
    [[nodiscard]] std::int64_t unbounded(std::int64_t index) const;

    /// Returns every offset, in order. The caller makes sure that size() is reasonable.
    [[nodiscard]] std::vector<std::int64_t> offsets() const;

    /// Returns true when both give the same offset for every index, however they were spelt.
    bool operator==(const FlatLayout& other) const { return m_modes == other.m_modes; }

private:
    std::vector<Run> m_modes; ///< The modes, fully coalesced so that equal layouts have equal modes.
    std::int64_t m_size = 1;
    std::int64_t m_lowest = 0;
    std::int64_t m_highest = 0;
    Mode m_last;
};

} // namespace warplens
