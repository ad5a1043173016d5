#pragma once

#include "core/cute/atoms/catalogue.hpp"
#include "core/figure/model/figure.hpp"
#include "core/lang/eval/evaluator.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace warplens {

struct FigureOptions {
    std::optional<Extent> tile;      ///< Reads a rank-2 layout as thread/value over this tile.
    std::string atom;                ///< The instruction behind a printed block, if the user has named one.
    std::vector<std::int64_t> slice; ///< Coordinates for a layout's modes past the second.
};

/// The picture of the evaluation's subject, with the evaluation's warnings. Throws InputError if it cannot be drawn.
[[nodiscard]] Figure buildFigure(const Evaluation& evaluation, const FigureOptions& options,
                                 const Catalogue& catalogue);

/// Parses the coordinates of a slice, such as "1,0".
[[nodiscard]] std::vector<std::int64_t> parseSlice(std::string_view text);

/// Parses the size of a tile, such as "16x8".
[[nodiscard]] Extent parseTile(std::string_view text);

} // namespace warplens
