#pragma once

#include "core/base/diagnostic.hpp"
#include "core/cute/analysis/blocks.hpp"
#include "core/cute/analysis/formulas.hpp"
#include "core/cute/analysis/offsets.hpp"
#include "core/cute/analysis/ownership.hpp"
#include "core/cute/analysis/reasons.hpp"
#include "core/figure/model/placement.hpp"
#include "core/figure/model/view.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace warplens {

/// The lines in a grid without owners: one after every so many rows or columns. The last period is the outermost.
struct Periods {
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> cols;
};

/// A named part of a thread's value number, such as MMA_K.
struct ValueMode {
    std::string name;
    std::int64_t extent = 1;
};

/// How a cell is singled out: with a dot, with a frame, or by being left out.
enum class Mark : std::uint8_t { None, Mild, Severe, Absent };

/// Texts for the cells, in place of their owners.
struct Labelling {
    std::function<std::string(Cell)> textOf;
    std::string widest; ///< The type is sized for this. A longer text is set smaller.
};

/// Rows that are named together beside the ruler, such as a warp's. They are counted as drawn.
struct RowGroup {
    std::int64_t first = 0;
    std::int64_t end = 0;
    std::string name;
};

/// The part of a matrix that one CTA has in its shared or tensor memory.
struct CtaPart {
    Cell first;
    Extent extent;
    std::int32_t cta = 0;
    std::string lanes; ///< Where it lies in tensor memory, such as "lanes 0–63". It is empty for shared memory.

    [[nodiscard]] bool contains(Cell cell) const {
        return extent.contains({cell.row - first.row, cell.col - first.col});
    }
};

/// Which tile of a divide or product each cell lies in.
struct Tiles {
    std::vector<std::int32_t> ofIndex; ///< -1 for a cell in none.
    std::int32_t count = 0;
    std::string_view noun = "tile"; ///< What the legend calls one.

    [[nodiscard]] bool empty() const { return ofIndex.empty(); }
};

/// The size of a grid's cells against those of the others.
struct CellScale {
    double across = 1;
    double down = 1;
};

struct Arrow {
    CellRef from;
    CellRef to;
};

struct RegisterNaming {
    std::string prefix; ///< Where the registers are not called after the grid's name.
    bool isAmd = false; ///< They are written as AMD does: `v1.[15:0]`, or `v[1:0]` for a pair.
    int strideBits = 0; ///< Unless it is 0, each value takes this many bits, of which it uses the lowest.
};

/// One matrix of a figure, in CuTe's coordinates.
struct Grid {
    std::string name;
    Extent extent;
    std::variant<Storage, Ownership, OffsetTable> content; ///< A Storage is a memory, in which no thread owns a cell.
    std::string rowAxis = "row";
    std::string colAxis = "col";
    bool isTransposed = false; ///< Drawn with its rows running across, as B is.
    std::string caption;
    std::optional<ElementType> type; ///< Where known, values can be placed in registers.
    Periods periods;
    Blocks blocks;
    AtomMap atoms; ///< For colours. A copy has these too, though they are not outlined.
    Formulas formulas;
    std::vector<ValueMode> valueModes; ///< The first is the values of one atom.
    std::int64_t expectedOwners = 0;   ///< Unless 0, a cell with another number of owners is marked.
    /// For an input of the figure's last grid: from an index of that to an index of this.
    std::optional<FlatLayout> indexOfResult;
    bool isShaded = true; ///< False for offsets that are not on the scale of the figure's colours.
    Cell origin;          ///< What its first cell is called, if it is a part of something larger.
    /// It shows what one instruction touches: cells without an owner are the rule, and a label is only the thread.
    bool isFootprint = false;
    std::vector<Mark> marks; ///< By index, or empty.
    RegisterNaming registers;
    /// Its threads have values in other blocks of the instruction too, so those outside the grid are no fault.
    bool isOneBlock = false;
    std::optional<Labelling> labelling;
    bool isBare = false; ///< Its rows and columns have no numbers, and its caption no size.
    /// Selecting one of its cells follows that element to other grids, and does not light up the thread that owns it.
    bool followsElement = false;
    /// It matters less than the others just now, and is drawn small on a shelf beside them.
    bool isMinor = false;
    /// It only illustrates the other grids. Companions come last, and text and JSON leave them out.
    bool isCompanion = false;
    /// It is one of several that are alike. As a companion, it is left out where it would cost the others their labels.
    bool isOptional = false;
    /// Its offsets are the indices of a thread/value layout: a row is a thread, and a column a value.
    bool holdsIndices = false;
    bool showsIndices = false; ///< It is the tile of such a table, and each cell shows its index too.
    std::string heading;       ///< Unless it is empty, it is drawn in place of the name and the caption.
    CellScale cellScale;
    /// So many cells, as drawn, always belong together: a lane's vector, or a swizzle's chunk. They can share a label.
    Extent run{1, 1};
    std::vector<RowGroup> rowGroups;
    Tiles tiles;
    std::vector<CtaPart> parts; ///< They cover a grid in memory, unless there are none.

    [[nodiscard]] std::int32_t tileOf(Cell cell) const {
        return tiles.empty() ? -1 : tiles.ofIndex[extent.indexOf(cell)];
    }
    /// True if some values lie outside it although they should not.
    [[nodiscard]] bool isOverrun() const {
        return ownership() != nullptr && ownership()->valuesOutside() > 0 && !isFootprint && !isOneBlock;
    }
    [[nodiscard]] Mark markOf(Cell cell) const { return marks.empty() ? Mark::None : marks[extent.indexOf(cell)]; }
    [[nodiscard]] const Ownership* ownership() const { return std::get_if<Ownership>(&content); }
    /// The lanes in a warp of its owners. A grid without owners has NVIDIA's number.
    [[nodiscard]] std::int32_t lanesPerWarp() const {
        return ownership() != nullptr ? ownership()->lanesPerWarp() : nvidia.lanesPerWarp;
    }
    [[nodiscard]] const OffsetTable* offsets() const { return std::get_if<OffsetTable>(&content); }
    [[nodiscard]] std::optional<Storage> memory() const {
        const auto* const storage = std::get_if<Storage>(&content);
        return storage != nullptr ? std::optional(*storage) : std::nullopt;
    }
};

struct Note {
    std::string title;
    std::string text;
};

/// Another way to draw a layout: as the thread/value layout that it is in a known atom.
struct Offer {
    std::string atom;
    std::string operand;
    Extent tile;
};

class Guide;
class Links;
struct TensorMap;
namespace linear {
class LinearLayout;
} // namespace linear

/// How a figure differs from the usual in its colours and words.
struct FigureStyle {
    std::string_view threadNoun = "Thread";
    /// What the inspector says while nothing is selected. If it is empty, that follows from the grids.
    std::string_view prompt;
    /// The colourings that the user may choose. Without a list, all of them apply.
    std::optional<std::vector<ColourBy>> colourings;
    bool coloursByLane = false; ///< Even cells that are too small for a label are coloured by lane, and not by warp.
    bool hasDenseLinks = false; ///< Linked cells are often neighbours, so their frames are thin.

    [[nodiscard]] bool allows(ColourBy colouring) const;
};

/// The one description behind the canvas, every export and the JSON.
struct Figure {
    std::string title;
    std::string subtitle;
    std::vector<Grid> grids;             ///< None for a value that has no picture, such as a number.
    Placement placement;                 ///< Without positions, the grids stand side by side.
    std::optional<std::size_t> mainGrid; ///< The grid of a cell that is given without a grid's name.
    std::int64_t threads = 0;
    Reasons reasons;
    std::vector<std::string> key;            ///< Sentences that explain lines and marks.
    std::vector<std::int64_t> slice;         ///< Where the modes past the second are fixed.
    std::optional<std::int32_t> sliceThread; ///< The thread that the value is about, if it is one thread's slice.
    std::vector<Offer> offers;
    std::vector<Note> notes;
    std::vector<Diagnostic> warnings;
    std::shared_ptr<const Links> links;         ///< Relates the cells of its grids. A figure with a guide needs none.
    std::shared_ptr<const Guide> guide;         ///< Null unless cells are linked and explained in a way of their own.
    std::shared_ptr<const TensorMap> tensorMap; ///< The map whose box it shows, or null.
    std::shared_ptr<const linear::LinearLayout> linearLayout; ///< The layout of Triton's that it shows, or null.
    std::vector<std::array<std::int64_t, 2>> padding; ///< That layout's intervals, each with the elements after it.
    std::optional<InstructionRef> instruction;        ///< The instruction whose timing on a GPU applies to this figure.
    Focus emphasis;                                   ///< Unless it is empty, other threads are dimmed.
    std::vector<Arrow> arrows;
    std::vector<std::int32_t> lines; ///< The lines of the source that it shows, counted from 1.
    FigureStyle style;
    std::string labelKey; ///< A sentence about the labels, for when there are any.
    std::string lineKey;  ///< A sentence about the lines between modes or repeats, for when they are drawn.
    /// True if the inspector starts with what a cell's index is, since that is what the figure is about.
    bool explainsIndex = false;
    std::string packingRemark; ///< Follows that: what the instruction's `.row.col` is about.
};

/// The grids without the companions.
[[nodiscard]] std::span<const Grid> listedGrids(const Figure& figure);

/// A swizzle moves aligned runs of 2 to the power of this many offsets whole.
[[nodiscard]] int log2ChunkOf(const Swizzle& swizzle);

/// "3", "3,35", "0–3", or "0,2…" for more with gaps between them: the owners' threads, or their warps of `lanes` each.
[[nodiscard]] std::string threadsText(std::span<const Owner> owners, std::int32_t lanes = 1);

/// The figure's own placement. For a figure without one, its grids stand side by side, except that the last of some
/// wide grids goes below the others.
[[nodiscard]] Placement placementOf(const Figure& figure);

/// "shared memory" or "tensor memory".
[[nodiscard]] inline std::string memoryName(Storage storage) {
    return storage == Storage::Shared ? "shared memory" : "tensor memory";
}

/// "CTA 1's tensor memory, lanes 0–63".
[[nodiscard]] inline std::string placeOf(const CtaPart& part, Storage storage) {
    return "CTA " + std::to_string(part.cta) + "'s " + memoryName(storage) + (part.lanes.empty() ? "" : ", ") +
           part.lanes;
}

/// A grid's extent as drawn, which for a transposed grid is the other way round.
[[nodiscard]] inline Extent drawnExtent(const Grid& grid) {
    return grid.isTransposed ? Extent{grid.extent.cols, grid.extent.rows} : grid.extent;
}

/// Converts between a grid's own coordinates and drawn ones, either way.
[[nodiscard]] inline Cell flipped(const Grid& grid, Cell cell) {
    return grid.isTransposed ? Cell{cell.col, cell.row} : cell;
}

/// True if a place in one is a place in the other.
[[nodiscard]] bool haveSameGrids(const Figure& left, const Figure& right);

/// Makes `grid` one of owners, with its formulas and blocks. `tv` and `threadIds` are as for Ownership.
void assignOwners(Grid& grid, const Layout& tv, const Layout& threadIds, AtomMap outlined = {},
                  std::int32_t lanes = warpSize);

/// Where each warp of a grid of owners has whole rows to itself, as in a wgmma, makes groups of those.
void groupRowsByWarp(Grid& grid);

} // namespace warplens
