#pragma once

#include "core/figure/inspection.hpp"

namespace warplens {

/// Knows what the cells of one figure have to do with each other.
class Guide {
public:
    Guide() = default;
    Guide(const Guide&) = delete;
    Guide& operator=(const Guide&) = delete;
    virtual ~Guide() = default;

    /// The cells that are highlighted along with `ref`.
    [[nodiscard]] virtual std::vector<CellRef> linksOf(const Figure& figure, const CellRef& ref) const = 0;
    /// At least one chain or one remark. The heading is left empty.
    [[nodiscard]] virtual Inspection explain(const Figure& figure, const CellRef& ref) const = 0;
};

} // namespace warplens
