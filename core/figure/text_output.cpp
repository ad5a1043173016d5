#include "core/figure/text_output.hpp"

#include "core/base/text.hpp"
#include "core/figure/inspection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

namespace warplens {
namespace {

std::string cellText(const Grid& grid, Cell cell, std::optional<std::int32_t> onlyThread) {
    constexpr std::size_t mostOwners = 8;
    if (const OffsetTable* table = grid.offsets()) {
        return table->labelOf(cell);
    }
    std::string text;
    std::size_t count = 0;
    for (const Owner& owner : grid.ownership()->ownersOf(cell)) {
        if (owner.thread == onlyThread.value_or(owner.thread) && ++count <= mostOwners) {
            text += fmt::format("{}T{}V{}", count > 1 ? "/" : "", owner.thread, owner.value);
        }
    }
    if (count > mostOwners) {
        text += fmt::format("+{}", count - mostOwners);
    }
    return count == 0 ? "." : text;
}

void writeGrid(std::ostream& out, const Grid& grid, std::optional<std::int32_t> onlyThread) {
    const auto [rows, cols] = grid.extent;
    out << fmt::format("\n{}  {}×{}{}{}\n", grid.name, rows, cols, grid.caption.empty() ? "" : "  ", grid.caption);
    if (const std::optional<Storage> memory = grid.memory()) {
        out << "in " << memoryName(*memory) << '\n';
        return;
    }
    std::size_t width = std::to_string(cols - 1).size();
    for (std::int64_t index = 0; index < rows * cols; ++index) {
        width = std::max(width, cellText(grid, grid.extent.cellAt(index), onlyThread).size());
    }
    const std::string corner = grid.rowAxis + "\\" + grid.colAxis;
    const std::size_t margin = std::max(corner.size(), std::to_string(rows - 1).size());
    out << fmt::format("{:>{}}", corner, margin);
    for (std::int64_t col = 0; col < cols; ++col) {
        out << fmt::format(" {:>{}}", col, width);
    }
    for (std::int64_t row = 0; row < rows; ++row) {
        std::string line = fmt::format("\n{:>{}}", row, margin);
        for (std::int64_t col = 0; col < cols; ++col) {
            line += fmt::format(" {:>{}}", cellText(grid, {row, col}, onlyThread), width);
        }
        out << line;
    }
    out << '\n';
}

void writeTable(std::ostream& out, const Table& table) {
    std::vector<std::size_t> widths(table.rows.front().size());
    for (const auto& row : table.rows) {
        std::ranges::transform(row, widths, widths.begin(), [](const std::string& entry, std::size_t width) {
            return std::max(width, characterCount(entry));
        });
    }
    out << '\n' << table.title << '\n';
    for (const auto& row : table.rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            out << std::string(2 + widths[i] - characterCount(row[i]), ' ') << row[i];
        }
        out << '\n';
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
    for (const Table& table : inspection.tables) {
        writeTable(out, table);
    }
}

} // namespace

void writeText(std::ostream& out, const Figure& figure, const View& view) {
    for (const Grid& grid : figure.grids) {
        requireListable(grid.extent);
    }
    out << figure.title << '\n' << figure.subtitle << '\n';
    const Selection& selection = view.selection;
    for (const Grid& grid : figure.grids) {
        writeGrid(out, grid, selection.cell ? std::nullopt : selection.thread);
    }
    writeInspection(out, inspect(figure, view));
    if (view.evidence) {
        out << '\n' << summary(*view.evidence) << '\n';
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
