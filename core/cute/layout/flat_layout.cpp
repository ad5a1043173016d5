#include "core/cute/layout/flat_layout.hpp"

namespace warplens {

FlatLayout::FlatLayout(const Layout& layout) {
    std::int64_t lastReach = 0;
    for (const Mode& mode : flatModes(layout)) {
        m_last = mode;
        const std::int64_t extent = mode.extent.value();
        if (extent == 1) {
            continue;
        }
        const std::int64_t stride = mode.stride.value();
        const std::int64_t reach = checkedProduct(extent - 1, stride);
        std::int64_t& bound = reach < 0 ? m_lowest : m_highest;
        bound = checkedSum(bound, reach);
        m_size = checkedProduct(m_size, extent);
        if (!m_modes.empty() && checkedSum(lastReach, m_modes.back().stride) == stride) {
            m_modes.back().extent *= extent;
            lastReach += reach;
        } else {
            m_modes.push_back({extent, stride});
            lastReach = reach;
        }
    }
}

std::int64_t FlatLayout::operator()(std::int64_t index) const {
    std::int64_t offset = 0;
    for (const Run& mode : m_modes) {
        offset += index % mode.extent * mode.stride;
        index /= mode.extent;
    }
    return offset;
}

std::int64_t FlatLayout::unbounded(std::int64_t index) const {
    const std::int64_t beyond = checkedProduct(index / m_size, m_last.extent.number());
    return checkedSum((*this)(index % m_size), checkedProduct(beyond, m_last.stride.number()));
}

std::vector<std::int64_t> FlatLayout::offsets() const {
    std::vector<std::int64_t> all(m_size);
    std::int64_t filled = 1;
    for (const Run& mode : m_modes) {
        for (std::int64_t i = filled; i < filled * mode.extent; ++i) {
            all[i] = all[i - filled] + mode.stride;
        }
        filled *= mode.extent;
    }
    return all;
}

} // namespace warplens
