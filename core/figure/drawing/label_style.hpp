#pragma once

#include "core/figure/drawing/detail.hpp"
#include "core/figure/drawing/surface.hpp"

#include <span>
#include <vector>

namespace warplens {

enum class LabelForm : std::uint8_t {
    None,
    Text,        ///< The grid's own labelling.
    Offset,      ///< "17", or a coordinate.
    Chunk,       ///< The number of a swizzle's chunk, mod 8.
    Lines,       ///< "T3 V1" for each owner, one under the other.
    Stacked,     ///< "T3" above "V1".
    ThreadLines, ///< "T3" for each owner, one under the other.
    Threads,     ///< "T3", "T3,35" or "T0–3".
    Lanes,       ///< The same without the letter.
};

/// What stands under each owner.
enum class Footnote : std::uint8_t { None, Register, Index };

/// One way to label a grid's cells, and the room that it needs.
struct LabelOption {
    LabelForm form = LabelForm::None;
    /// How much it tells: 2 for all that a cell holds, 1 for less, and more with a footnote.
    int rank = 0;
    double widthEms = 0;
    double heightEms = 0;
    Footnote footnote = Footnote::None;
    Extent span{1, 1}; ///< One label stands for so many cells, as drawn.
    bool needsRegisterLevel = false;
    double lastLineEms = 0; ///< Where that is narrower than the rest.
};

/// The option that a grid is drawn with.
struct LabelStyle : LabelOption {
    double size = 0;
    double largest = 0; ///< The size at which it would fill its cell.
    /// The side of a square in a cell's upper or lower corner that stays clear of the label.
    double freeAbove = 0;
    double freeBelow = 0;
};

/// The names on a grid's blocks, for cells that are too small for their own. A size is 0 if it would not be legible.
struct BlockLabelStyle {
    double size = 0;
    double widthEms = 0;
    bool hasLetter = true;  ///< "W2", and not just "2".
    bool isStacked = false; ///< Two warps stand one above the other, each in its band.
    double repeatSize = 0;
};

/// The share of a cell's width that a label may take.
inline constexpr double labelFill = 0.94;
inline constexpr double wordGapEms = 0.22;

[[nodiscard]] std::vector<LabelOption> labelOptionsOf(const Figure& figure, const View& view, const Grid& grid);

/// The option that tells most among those of at least `minTextSize`, and of those the largest.
[[nodiscard]] LabelStyle chooseLabels(std::span<const LabelOption> options, Size cell, double minTextSize,
                                      bool isAtRegisterLevel = false);

/// For a grid whose cells take `area`.
[[nodiscard]] BlockLabelStyle chooseBlockLabels(const Grid& grid, Size area, double minTextSize, Detail detail,
                                                bool hasLetter);

/// The average size of the blocks between borders of at least `weakest`, as drawn.
[[nodiscard]] Size blockSize(const Grid& grid, Size area, Border weakest);

[[nodiscard]] std::string footnoteOf(const Grid& grid, Footnote footnote, Cell cell, std::int32_t value);

/// "(1,3)": the value's second and third modes.
[[nodiscard]] std::string repeatOf(const Grid& grid, Owner owner);

[[nodiscard]] inline double emsOf(std::string_view text) {
    return textWidth(text, 1, Font::Bold);
}

} // namespace warplens
