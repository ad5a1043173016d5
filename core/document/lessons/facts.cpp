#include "core/document/lessons/facts.hpp"

#include "core/base/ranges.hpp"
#include "core/base/text.hpp"
#include "core/document/lessons/trace_facts.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/figure/model/selection.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/banks/memory_report.hpp"
#include "core/views/trace/trace_view.hpp"

#include <algorithm>

namespace warplens {
namespace {

using Fact = std::optional<std::string>;

Fact gridFact(std::string_view name, const Grid& grid, const Selection& selection) {
    if (name == "rows" || name == "cols") {
        return std::to_string(name == "rows" ? grid.extent.rows : grid.extent.cols);
    }
    if (grid.ownership() == nullptr) {
        return std::nullopt;
    }
    if (name == "values" || name == "owners") {
        return std::to_string(name == "values" ? grid.ownership()->valuesPerThread() : grid.ownership()->maxOwners());
    }
    std::vector<std::int32_t> rows;
    for (const std::int64_t index : grid.ownership()->indicesOf(selection.thread.value_or(-1))) {
        rows.push_back(static_cast<std::int32_t>(grid.extent.cellAt(index).row));
    }
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    return name == "held-rows" && !rows.empty() ? Fact(rangesText(rows)) : std::nullopt;
}

Fact banksFact(std::string_view name, const MemoryReport& report, const InstructionRef& which) {
    const Cost cost = costOf(report.accessOf(which));
    return name == "layout" ? Fact(report.textOf(which.layout))
                            : numberNamed(name, {{"wavefronts", cost.actual},
                                                 {"ideal", cost.ideal},
                                                 {"banks", nvidia.banks},
                                                 {"bank-bytes", nvidia.bytesPerBank}});
}

Fact chainFact(const Figure& figure, const View& view, std::string_view label) {
    for (const Chain& chain : inspect(figure, view).chains) {
        if (const auto step = std::ranges::find(chain, label, &Step::label); step != chain.end()) {
            return step->value;
        }
    }
    return std::nullopt;
}

Fact factOf(std::string_view name, const std::string& argument, const Result& result, const View& view,
            const Catalogue& catalogue) {
    const Figure& figure = *result.figure;
    const Selection& selection = view.selection;
    if (name == "calc") {
        const std::string text =
            toString(evaluate("int(" + argument + ")", catalogue, {.dialect = Dialect::Cpp}).subject);
        return text.substr(text.starts_with('_') ? 1 : 0);
    }
    if (name == "threads" || name == "warps") {
        return std::to_string(name == "threads" ? figure.threads
                                                : (figure.threads + lanesPerWarp(figure) - 1) / lanesPerWarp(figure));
    }
    if (traceOf(result).timeline) {
        return traceFact(name, argument, result, selection);
    }
    if (name == "chain") {
        return chainFact(figure, view, argument);
    }
    if ((name == "row" || name == "col") && selection.cell) {
        return std::to_string(name == "row" ? selection.cell->cell.row : selection.cell->cell.col);
    }
    if (name == "thread" && selection.thread) {
        return std::to_string(*selection.thread);
    }
    if (memoryReportOf(result) != nullptr && figure.instruction && argument.empty()) {
        return banksFact(name, *memoryReportOf(result), *figure.instruction);
    }
    return figure.grids.empty() ? std::nullopt : gridFact(name, figure.grids[gridNamed(figure, argument)], selection);
}

} // namespace

std::string withFacts(std::string_view text, const Result& result, const View& view, const Catalogue& catalogue) {
    std::vector<std::string> open(1);
    for (const char character : text) {
        if (character == '{') {
            open.emplace_back();
        } else if (character != '}' || open.size() == 1) {
            open.back() += character;
        } else {
            const std::string whole = std::move(open.back());
            open.pop_back();
            const std::string name = whole.substr(0, whole.find(' '));
            try {
                open.back() += result.figure ? factOf(name, std::string(trimmed(whole.substr(name.size()))), result,
                                                      view, catalogue)
                                                   .value_or("?")
                                             : "?";
            } catch (const InputError&) {
                open.back() += '?';
            }
        }
    }
    return join(open, "{");
}

} // namespace warplens
