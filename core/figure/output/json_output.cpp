#include "core/figure/output/json_output.hpp"

#include "core/base/json.hpp"
#include "core/cute/atoms/tensor_map.hpp"
#include "core/figure/model/comparison.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/linear/linear_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

namespace warplens {
namespace {

void appendCell(std::string& text, const Grid& grid, Cell cell) {
    if (const OffsetTable* table = grid.offsets()) {
        // A coordinate is written as arrays, nested as it is.
        for (const char character : table->labelOf(cell)) {
            const std::size_t bracket = std::string_view("()").find(character);
            text += bracket == std::string_view::npos ? character : "[]"[bracket];
        }
        return;
    }
    text += '[';
    for (const Owner& owner : grid.ownership()->ownersOf(cell)) {
        text += fmt::format("{}[{},{}]", text.back() == '[' ? "" : ",", owner.thread, owner.value);
    }
    text += ']';
}

void writeGrid(std::ostream& out, const Grid& grid) {
    Json head{{"name", grid.name}, {"rows", grid.extent.rows}, {"cols", grid.extent.cols}};
    if (grid.origin != Cell()) {
        head["origin"] = {grid.origin.row, grid.origin.col};
    }
    for (const Formula& step : grid.formulas.steps) {
        head["formulas"].push_back(toString(step));
    }
    for (std::int64_t at = 0; grid.labelling && at < grid.extent.rows * grid.extent.cols; ++at) {
        head["labels"].push_back(grid.labelling->textOf({at / grid.extent.cols, at % grid.extent.cols}));
    }
    if (!grid.formulas.steps.empty()) {
        head["cuda"] = toCuda(grid.formulas, grid.name);
    }
    for (const CtaPart& part : grid.parts) {
        head["parts"].push_back({{"cta", part.cta},
                                 {"row", part.first.row},
                                 {"col", part.first.col},
                                 {"rows", part.extent.rows},
                                 {"cols", part.extent.cols}});
    }
    out << opened(head);
    if (const std::optional<Storage> memory = grid.memory()) {
        out << (memory == Storage::Shared ? R"(,"memory":"shared"})" : R"(,"memory":"tensor"})");
        return;
    }
    const char* const ofTable =
        grid.offsets() != nullptr && grid.offsets()->holdsCoordinates() ? "coordinates" : "offsets";
    out << ",\"" << (grid.offsets() != nullptr ? ofTable : "owners") << "\":[";
    for (std::int64_t row = 0; row < grid.extent.rows; ++row) {
        std::string text;
        for (std::int64_t col = 0; col < grid.extent.cols; ++col) {
            text += row + col > 0 ? "," : "";
            appendCell(text, grid, {row, col});
        }
        out << text;
    }
    out << "]}";
}

void writeGrids(std::ostream& out, std::string_view key, std::span<const Grid> grids) {
    out << ",\"" << key << "\":[";
    for (const Grid& grid : grids) {
        out << (&grid == grids.data() ? "" : ",");
        writeGrid(out, grid);
    }
    out << ']';
}

Json selectionJson(const Figure& figure, const View& view) {
    const Inspection inspection = inspect(figure, view);
    Json json{{"heading", inspection.heading}, {"chains", Json::array()}, {"remarks", inspection.remarks}};
    for (const Chain& chain : inspection.chains) {
        json["chains"].push_back(toString(chain));
    }
    if (const std::optional<std::int32_t> thread = view.selection.thread) {
        json["thread"] = *thread;
        for (const Grid& grid : listedGrids(figure)) {
            if (const Ownership* ownership = grid.ownership()) {
                json["indices"][grid.name] = ownership->indicesOf(*thread);
            }
        }
    }
    return json;
}

Json tensorMapJson(const TensorMap& map) {
    Json json{{"bytes", map.transactionBytes()}, {"runs", Json::array()}};
    for (const ByteRun& run : runsOf(map)) {
        json["runs"].push_back({run.sharedByte, run.globalByte, run.length});
    }
    return json;
}

Json basesJson(const linear::LinearLayout& layout) {
    Json json = Json::object();
    for (const linear::Dimension& input : layout.inputs()) {
        Json& bases = json[input.name] = Json::array();
        for (const std::uint64_t basis : layout.basesOf(input.name)) {
            bases.push_back(linear::coordinateOf(basis, shapeOf(layout)));
        }
    }
    return json;
}

} // namespace

void writeJson(std::ostream& out, const Figure& figure, const View& view) {
    for (const Grid& grid : listedGrids(figure)) {
        requireListable(grid.extent);
    }
    Json head{
        {"title", figure.title}, {"threads", figure.threads}, {"warnings", Json::array()}, {"notes", Json::array()}};
    for (const Diagnostic& warning : figure.warnings) {
        head["warnings"].push_back(describe(warning));
    }
    for (const Note& note : figure.notes) {
        head["notes"].push_back({{"title", note.title}, {"text", note.text}});
    }
    for (const auto& [atom, operand, tile] : figure.offers) {
        head["offers"].push_back({{"atom", atom}, {"operand", operand}, {"tile", {tile.rows, tile.cols}}});
    }
    if (!view.selection.empty()) {
        head["selection"] = selectionJson(figure, view);
    }
    for (std::size_t grid = 0; view.comparison && grid < figure.grids.size(); ++grid) {
        if (const std::optional<std::int64_t> count = view.comparison->differingCells(grid)) {
            head["differing"][figure.grids[grid].name] = *count;
        }
    }
    if (view.evidence) {
        head["evidence"] = summary(*view.evidence);
    }
    for (const auto& [name, shape, why] : figure.reasons) {
        head["modes"].push_back({{"name", name}, {"shape", shape}, {"why", why}});
    }
    if (figure.tensorMap) {
        head["tma"] = tensorMapJson(*figure.tensorMap);
    }
    if (figure.linearLayout) {
        head["shape"] = shapeOf(*figure.linearLayout);
        head["bases"] = basesJson(*figure.linearLayout);
    }
    if (!figure.padding.empty()) {
        head["padding"] = figure.padding;
    }
    if (!figure.slice.empty()) {
        head["slice"] = figure.slice;
    }
    out << opened(head);
    const std::span<const Grid> grids = listedGrids(figure);
    const auto inputs = static_cast<std::size_t>(
        std::ranges::count_if(grids, [](const Grid& grid) { return grid.indexOfResult.has_value(); }));
    writeGrids(out, "grids", grids.subspan(inputs));
    if (inputs > 0) {
        writeGrids(out, "inputs", grids.first(inputs));
    }
    out << "}\n";
}

} // namespace warplens
