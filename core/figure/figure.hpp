#pragma once

#include "core/analysis/evidence.hpp"
#include "core/analysis/offsets.hpp"
#include "core/analysis/ownership.hpp"
#include "core/atoms/element_type.hpp"
#include "core/base/diagnostic.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace warplens {

/// One matrix of a figure, in CuTe's coordinates.
struct Grid {
    std::string name;
    Extent extent;
    std::variant<Ownership, OffsetTable> content;
    std::string rowAxis = "row";
    std::string colAxis = "col";
    bool isTransposed = false;       ///< Drawn with its rows running across, as B is.
    std::optional<ElementType> type; ///< Where known, values can be placed in registers.

    [[nodiscard]] const Ownership* ownership() const { return std::get_if<Ownership>(&content); }
    [[nodiscard]] const OffsetTable* offsets() const { return std::get_if<OffsetTable>(&content); }
};

struct Note {
    std::string title;
    std::string text;
};

/// The one description behind the canvas, every export and the JSON.
struct Figure {
    enum class Form : std::uint8_t {
        SideBySide,
        Product, ///< The grids are A, B and C: A left of C, and B above it.
    };

    std::string title;
    std::string subtitle;
    Form form = Form::SideBySide;
    std::vector<Grid> grids;
    std::int64_t threads = 0;
    std::vector<Note> notes;
    std::vector<Diagnostic> warnings;
};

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
