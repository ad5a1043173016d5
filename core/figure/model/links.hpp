#pragma once

#include "core/figure/model/selection.hpp"

namespace warplens {

/// Knows what the cells of one figure have to do with each other.
class Links {
public:
    Links() = default;
    Links(const Links&) = delete;
    Links& operator=(const Links&) = delete;
    virtual ~Links() = default;

    /// The cells that stand for the same element as `ref`. They are highlighted along with it.
    [[nodiscard]] virtual std::vector<CellRef> linksOf(const Figure& /*figure*/, const CellRef& /*ref*/) const {
        return {};
    }
    /// The cells from which `ref` is computed.
    [[nodiscard]] virtual std::vector<Region> inputsOf(const Figure& /*figure*/, const CellRef& /*ref*/) const {
        return {};
    }
    /// A sentence about those cells, for the inspector. It may be empty.
    [[nodiscard]] virtual std::string remarkOn(const Figure& /*figure*/, const CellRef& /*ref*/) const { return {}; }
};

} // namespace warplens
