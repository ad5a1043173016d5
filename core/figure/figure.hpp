#pragma once

#include "core/analysis/evidence.hpp"
#include "core/analysis/offsets.hpp"
#include "core/analysis/ownership.hpp"
#include "core/analysis/reasons.hpp"
#include "core/base/diagnostic.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace warplens {

/// What decides the lines that part a grid into blocks. Warps are always parted.
struct Outlines {
    std::vector<std::int64_t> rowPeriods; ///< A line after every so many rows; the last period is the outermost.
    std::vector<std::int64_t> colPeriods;
    std::vector<std::int32_t> atomOfThread; ///< For a tiled MMA, by `threadIdx`.
};

/// A named part of a thread's value number, such as MMA_K.
struct ValueMode {
    std::string name;
    std::int64_t extent = 1;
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
    Outlines outlines;
    std::vector<ValueMode> valueModes; ///< The first is the values of one atom.
    std::int64_t expectedOwners = 0;   ///< Unless 0, a cell with another number of owners is marked.
    /// For an input of the figure's last grid: from an index of that to an index of this.
    std::optional<FlatLayout> indexOfResult;
    bool isShaded = true; ///< False for offsets that are not on the scale of the figure's colours.

    [[nodiscard]] const Ownership* ownership() const { return std::get_if<Ownership>(&content); }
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

/// The one description behind the canvas, every export and the JSON.
struct Figure {
    enum class Form : std::uint8_t {
        SideBySide,
        Copy,    ///< Source and destination, side by side.
        Product, ///< The grids are A, B and C: A left of C, and B above it.
    };

    std::string title;
    std::string subtitle;
    Form form = Form::SideBySide;
    std::vector<Grid> grids; ///< None for a value that has no picture, such as a number.
    std::int64_t threads = 0;
    Reasons reasons;
    std::vector<std::string> key;      ///< Sentences that explain lines and marks.
    std::vector<std::int64_t> slice;   ///< Where the modes past the second are fixed.
    std::optional<std::int32_t> focus; ///< The thread that the value is about, if it is one thread's slice.
    std::vector<Note> notes;
    std::vector<Diagnostic> warnings;
};

/// "shared memory" or "tensor memory".
[[nodiscard]] inline std::string memoryName(Storage storage) {
    return storage == Storage::Shared ? "shared memory" : "tensor memory";
}

enum class ColourBy : std::uint8_t { Auto, Thread, Warp, ValueIndex, Register };

/// What the user points at. A cell brings its first owner along as the thread.
struct Selection {
    std::optional<CellRef> cell;
    std::optional<std::int32_t> thread;

    [[nodiscard]] bool empty() const { return !cell && !thread; }
    bool operator==(const Selection&) const = default;
};

/// How a figure is being looked at.
struct View {
    ColourBy colourBy = ColourBy::Auto;
    Selection selection;
    std::optional<Evidence> evidence;
};

} // namespace warplens
