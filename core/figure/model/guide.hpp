#pragma once

#include "core/figure/model/inspection.hpp"
#include "core/figure/model/links.hpp"

namespace warplens {

/// Links the cells of a figure, and explains them in place of the usual chain from thread to offset.
class Guide : public Links {
public:
    /// At least one chain or one remark. An empty heading stands for the cell's name.
    [[nodiscard]] virtual Inspection explain(const Figure& figure, const CellRef& ref) const = 0;
    /// For a thread that is selected without a cell. It may be empty.
    [[nodiscard]] virtual Inspection explainThread(const Figure& /*figure*/, std::int32_t /*thread*/) const {
        return {};
    }
    [[nodiscard]] virtual std::vector<Arrow> arrowsOf(const Figure& /*figure*/, const Selection& /*selection*/) const {
        return {};
    }
    /// For a cell that is not given by its row and column, such as "tile[17]".
    [[nodiscard]] virtual std::optional<CellRef> cellNamed(std::string_view /*name*/) const { return std::nullopt; }
};

} // namespace warplens
