#pragma once

#include "core/analysis/ownership.hpp"
#include "core/layout/flat_layout.hpp"

namespace warplens {

/// A layout as a table: mode 0 runs down, the other modes across. Nothing is stored per cell.
class OffsetTable {
public:
    explicit OffsetTable(const Layout& layout);

    [[nodiscard]] Extent extent() const { return {m_down.size(), m_across.size()}; }
    [[nodiscard]] std::int64_t lowest() const { return m_down.lowest() + m_across.lowest(); }
    [[nodiscard]] std::int64_t highest() const { return m_down.highest() + m_across.highest(); }
    [[nodiscard]] std::int64_t offsetOf(Cell cell) const { return m_down(cell.row) + m_across(cell.col); }

private:
    FlatLayout m_down;
    FlatLayout m_across;
};

} // namespace warplens
