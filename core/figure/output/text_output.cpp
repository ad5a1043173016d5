#include "core/figure/output/text_output.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/comparison.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/figure/model/registers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

namespace warplens {
namespace {

std::string cellText(const Grid& grid, Cell cell, const Focus& focus) {
    constexpr std::size_t maxOwners = 8;
    if (const OffsetTable* table = grid.offsets(); table != nullptr && !grid.labelling) {
        return table->labelOf(cell);
    }
    if (grid.labelling) {
        const std::string label = grid.labelling->textOf(cell) + (grid.markOf(cell) == Mark::Mild ? "'" : "");
        return label.empty() && grid.markOf(cell) != Mark::Absent ? "." : label;
    }
    std::string text;
    std::size_t count = 0;
    for (const Owner& owner : grid.ownership()->ownersOf(cell)) {
        if ((focus.empty() || focus.contains(owner.thread, grid.lanesPerWarp())) && ++count <= maxOwners) {
            text += count > 1 ? "/" : "";
            text += grid.isFootprint ? std::to_string(owner.thread) : fmt::format("T{}V{}", owner.thread, owner.value);
        }
    }
    if (count > maxOwners) {
        text += fmt::format("+{}", count - maxOwners);
    }
    return count == 0 ? "." : text;
}

void writeGrid(std::ostream& out, const Figure& figure, const View& view, std::size_t number) {
    const Grid& grid = figure.grids[number];
    const Selection& selection = view.selection;
    const Focus& wanted = view.focus.empty() ? figure.emphasis : view.focus;
    const Focus focus = selection.thread && !selection.cell ? Focus(std::to_string(*selection.thread)) : wanted;
    const auto textOf = [&](Cell cell) {
        return (view.comparison && view.comparison->differs({number, cell}) ? "*" : "") + cellText(grid, cell, focus);
    };
    const auto [rows, cols] = grid.extent;
    out << fmt::format("\n{}  {}×{}{}{}\n", grid.name, rows, cols, grid.caption.empty() ? "" : "  ", grid.caption);
    if (const std::optional<Storage> memory = grid.memory()) {
        out << "in " << memoryName(*memory) << '\n';
        for (const CtaPart& part : grid.parts) {
            out << fmt::format("{} {}–{}, {} {}–{}: {}\n", grid.rowAxis, part.first.row,
                               part.first.row + part.extent.rows - 1, grid.colAxis, part.first.col,
                               part.first.col + part.extent.cols - 1, placeOf(part, *memory));
        }
        return;
    }
    std::size_t width = std::to_string(grid.origin.col + cols - 1).size();
    for (std::int64_t index = 0; index < rows * cols; ++index) {
        width = std::max(width, textOf(grid.extent.cellAt(index)).size());
    }
    const std::string corner = grid.rowAxis + "\\" + grid.colAxis;
    const std::size_t margin = std::max(corner.size(), std::to_string(grid.origin.row + rows - 1).size());
    out << fmt::format("{:>{}}", corner, margin);
    for (std::int64_t col = 0; col < cols; ++col) {
        out << fmt::format(" {:>{}}", grid.origin.col + col, width);
    }
    for (std::int64_t row = 0; row < rows; ++row) {
        std::string line = fmt::format("\n{:>{}}", grid.origin.row + row, margin);
        for (std::int64_t col = 0; col < cols; ++col) {
            line += fmt::format(" {:>{}}", textOf({row, col}), width);
        }
        out << line;
    }
    out << '\n';
}

void writeValues(std::ostream& out, const Grid& grid, std::int32_t thread) {
    constexpr std::int32_t maxRows = 256;
    const std::int64_t values = grid.ownership()->valuesPerThread();
    std::vector<std::vector<std::string>> rows{valueColumns(grid)};
    for (std::int32_t value = 0; value < values && value < maxRows; ++value) {
        rows.push_back(valueRow(grid, {thread, value}));
    }
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
        std::ranges::transform(row, widths, widths.begin(), [](const std::string& entry, std::size_t width) {
            return std::max(width, characterCount(entry));
        });
    }
    out << '\n'
        << valuesTitle(grid, thread) << (values > maxRows ? fmt::format(" (the first {} are listed)", maxRows) : "")
        << '\n';
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            out << std::string(2 + widths[i] - characterCount(row[i]), ' ') << row[i];
        }
        out << '\n';
    }
}

void writeFormulas(std::ostream& out, const Grid& grid) {
    if (!grid.formulas.steps.empty()) {
        out << fmt::format("\nFormulas for {}\n  {}\n", grid.name, grid.formulas.explanation);
    }
    for (const Formula& step : grid.formulas.steps) {
        out << "  " << toString(step) << (step.meaning.empty() ? "" : "  // ") << step.meaning << '\n';
    }
}

void writeInspection(std::ostream& out, const Inspection& inspection) {
    if (!inspection.chains.empty() || !inspection.remarks.empty()) {
        out << '\n' << inspection.heading << '\n';
    }
    for (const Chain& chain : inspection.chains) {
        out << "  " << toString(chain) << '\n';
    }
    for (const std::string& remark : inspection.remarks) {
        out << "  " << remark << '\n';
    }
}

} // namespace

void writeText(std::ostream& out, const Figure& figure, const View& view) {
    for (const Grid& grid : listedGrids(figure)) {
        requireListable(grid.extent);
    }
    out << figure.title << '\n' << figure.subtitle << '\n';
    if (figure.guide) {
        out << figure.key.front() << '\n';
    }
    for (const auto& [atom, operand, tile] : figure.offers) {
        out << fmt::format("This is the thread/value layout of {} in {}. --tile {}x{} shows it as that operand.\n",
                           operand, atom, tile.rows, tile.cols);
    }
    if (view.comparison) {
        out << view.comparison->summary() << (view.comparison->hasDifferences() ? " They have a star.\n" : "\n");
    }
    for (std::size_t grid = 0; grid < listedGrids(figure).size(); ++grid) {
        writeGrid(out, figure, view, grid);
    }
    writeInspection(out, inspect(figure, view));
    for (const Grid& grid : figure.grids) {
        if (view.selection.thread && hasValuesOf(grid, *view.selection.thread)) {
            writeValues(out, grid, *view.selection.thread);
        }
    }
    for (const Grid& grid : listedGrids(figure)) {
        writeFormulas(out, grid);
    }
    if (view.evidence) {
        out << '\n' << summary(*view.evidence) << '\n';
        if (const std::string line = timingLine(figure, view); !line.empty()) {
            out << "  " << line << '\n';
        }
        for (const Difference& difference : view.evidence->differences) {
            out << "  " << describe(figure, difference) << '\n';
        }
    }
    out << (figure.reasons.empty() ? "" : "\nWhy this shape\n");
    for (const auto& [name, shape, why] : figure.reasons) {
        out << fmt::format("  {} = {}: {}\n", name, shape, why);
    }
    for (const Note& note : figure.notes) {
        out << '\n' << note.title << '\n';
        for (const std::string_view line : split(note.text, "\n")) {
            out << "  " << line << '\n';
        }
    }
}

} // namespace warplens
