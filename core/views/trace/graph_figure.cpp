#include "core/base/text.hpp"
#include "core/figure/model/guide.hpp"
#include "core/kernel/replay/graph.hpp"
#include "core/views/trace/overviews.hpp"

#include <fmt/core.h>

#include <set>

namespace warplens::trace {
namespace {

constexpr std::size_t maxBuffers = 16;

/// A cell that says something.
struct Entry {
    Cell cell;
    std::string label;
    std::optional<std::size_t> launch; ///< Whose colour it has.
    std::vector<std::string> remarks;
    Mark mark = Mark::None;
};
using Entries = std::vector<Entry>;

class GraphGuide : public Guide {
public:
    explicit GraphGuide(std::vector<Entries> grids) : m_grids(std::move(grids)) {}

    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& /*figure*/, const CellRef& /*ref*/) const override {
        return {};
    }
    [[nodiscard]] Inspection explain(const Figure& /*figure*/, const CellRef& ref) const override {
        const auto entry = std::ranges::find(m_grids[ref.grid], ref.cell, &Entry::cell);
        const bool speaks = entry != m_grids[ref.grid].end() && !entry->remarks.empty();
        return speaks ? Inspection{entry->label, {}, entry->remarks}
                      : Inspection{"Graph", {}, {"Click a launch or a copy."}};
    }

private:
    std::vector<Entries> m_grids;
};

/// Each launch stands for the first thread of a hue.
Grid gridOf(std::string name, std::string caption, const Entries& entries, std::size_t launches) {
    Grid grid{.name = std::move(name),
              .rowAxis = "",
              .colAxis = "",
              .caption = std::move(caption),
              .isFootprint = true,
              .isBare = true};
    for (const Entry& entry : entries) {
        grid.extent = {std::max(grid.extent.rows, entry.cell.row + 1), std::max(grid.extent.cols, entry.cell.col + 1)};
    }
    grid.marks.assign(grid.extent.rows * grid.extent.cols, Mark::Absent);
    std::vector<std::vector<std::int64_t>> indices(std::min<std::size_t>(4 * launches, warpSize));
    for (const Entry& entry : entries) {
        grid.marks[grid.extent.indexOf(entry.cell)] = entry.mark;
        if (entry.launch) {
            indices[(4 * *entry.launch + 2) % warpSize].push_back(grid.extent.indexOf(entry.cell));
        }
    }
    grid.content = Ownership(grid.extent, std::move(indices));
    grid.labelling = Labelling{[entries](Cell cell) {
                                   const auto entry = std::ranges::find(entries, cell, &Entry::cell);
                                   return entry != entries.end() ? shortened(entry->label, 24) : "";
                               },
                               "00000000"};
    return grid;
}

std::string labelOf(const Sequence& sequence, std::size_t launch) {
    return fmt::format("{}: {}", launch + 1, sequence.launches[launch].kernel);
}

/// Copies in at the top, then each launch below all that it waits for, then the copies back.
Entries nodesOf(const Sequence& sequence, const Graph& graph, std::vector<Arrow>& arrows) {
    Entries nodes;
    std::map<std::int64_t, std::int64_t> taken;
    const auto place = [&](std::int64_t row) { return Cell{row, taken[row]++}; };
    std::int64_t lowest = 0;
    for (std::size_t launch = 0; launch < sequence.launches.size(); ++launch) {
        Entry node{
            {std::ranges::any_of(graph.copies, &BufferCopy::isToDevice) ? 2 : 0}, labelOf(sequence, launch), launch};
        for (const Edge& edge : graph.edges) {
            node.cell.row = edge.to == launch ? std::max(node.cell.row, nodes[edge.from].cell.row + 2) : node.cell.row;
            if (edge.to == launch || edge.from == launch) {
                node.remarks.push_back(capitalised(toString(edge)) + '.');
            }
        }
        node.remarks.resize(std::max<std::size_t>(1, node.remarks.size()), "It waits for no launch, and none for it.");
        node.cell = place(node.cell.row);
        lowest = std::max(lowest, node.cell.row);
        nodes.push_back(std::move(node));
    }
    for (const Edge& edge : graph.edges) {
        arrows.push_back({{0, nodes[edge.from].cell}, {0, nodes[edge.to].cell}});
    }
    // In the order of their launches, so that fewer arrows cross.
    std::vector<BufferCopy> copies = graph.copies;
    std::ranges::sort(copies, {}, [&](const BufferCopy& copy) {
        return std::tuple(nodes[copy.launch].cell.col, -nodes[copy.launch].cell.row, copy.buffer);
    });
    for (const BufferCopy& copy : copies) {
        const CellRef launch{0, nodes[copy.launch].cell};
        const CellRef own{0, place(copy.isToDevice ? 0 : lowest + 2)};
        const std::string_view way = copy.isToDevice ? "in" : "back";
        nodes.push_back({own.cell,
                         fmt::format("{}: {}", copy.isSaved ? "saved" : way, copy.buffer),
                         std::nullopt,
                         {toString(copy) + '.'}});
        if (!copy.isSaved) {
            arrows.push_back(copy.isToDevice ? Arrow{own, launch} : Arrow{launch, own});
        }
    }
    return nodes;
}

/// A CUDA kernel declares nothing, so its buffers stand in.
std::vector<Declared> usesOf(const Report& report) {
    std::vector<Declared> uses = report.declared;
    for (const Array& array : report.trace.arrays) {
        if (report.trace.wording.syclRank == 0 && array.symbol.empty()) {
            uses.push_back({array.name, array.buffer, true});
        }
    }
    return uses;
}

bool isAsDeclared(const Declared& use, std::string_view usage) {
    return use.isUsm || (use.reads == usage.starts_with("read") && use.writes == usage.ends_with("write"));
}

/// A row for each launch and a column for each buffer.
Entries tableOf(const Sequence& sequence, bool isDeclared) {
    Entries entries;
    std::vector<std::string> buffers;
    for (std::size_t launch = 0; launch < sequence.launches.size(); ++launch) {
        const auto row = static_cast<std::int64_t>(launch) + 1;
        entries.push_back({{row, 0}, labelOf(sequence, launch)});
        for (const Declared& use : usesOf(sequence.launches[launch])) {
            const auto col = static_cast<std::size_t>(std::ranges::find(buffers, use.buffer) - buffers.begin());
            const Cell cell{row, static_cast<std::int64_t>(col) + 1};
            if (col == maxBuffers || std::ranges::count(entries, cell, &Entry::cell) > 0) {
                continue;
            }
            if (col == buffers.size()) {
                entries.push_back({{0, cell.col}, buffers.emplace_back(use.buffer)});
            }
            const std::string usage = usageOf(sequence.launches[launch], use.name);
            entries.push_back({cell,
                               isDeclared ? toString(use) : usage,
                               launch,
                               {fmt::format("Through {}, launch {} really does: {}.{}", use.name, launch + 1, usage,
                                            use.isUsm ? "" : " It declares: " + toString(use) + ".")},
                               !isDeclared && !isAsDeclared(use, usage) ? Mark::Severe : Mark::None});
        }
    }
    return entries;
}

} // namespace

Figure graphFigure(const Sequence& sequence) {
    const Graph graph = graphOf(sequence);
    const bool isSycl = sequence.launches.front().trace.wording.syclRank > 0;
    const std::size_t launches = sequence.launches.size();
    Figure figure{.title = isSycl ? "The scheduler's graph" : "The order of the launches",
                  .subtitle = fmt::format("{} launch{}, {}", launches, launches > 1 ? "es" : "",
                                          counted(std::ssize(graph.edges), "edge")),
                  .key = {isSycl ? "An arrow is a wait that the accessors imply. Grey boxes are copies. Orange frames "
                                   "a use that is not as declared."
                                 : "Each launch waits for the one before it."}};
    std::vector<Entries> all{nodesOf(sequence, graph, figure.arrows)};
    figure.grids.push_back(gridOf("Graph", "", all.back(), launches));
    if (isSycl) {
        figure.grids.push_back(
            gridOf("Declared", "by the accessors", all.emplace_back(tableOf(sequence, true)), launches));
    }
    figure.grids.push_back(gridOf("Done", "in the trace", all.emplace_back(tableOf(sequence, false)), launches));
    std::set<std::string> buffers;
    for (const Report& report : sequence.launches) {
        std::ranges::transform(usesOf(report), std::inserter(buffers, buffers.end()), &Declared::buffer);
    }
    if (buffers.size() > maxBuffers) {
        figure.key.push_back(fmt::format("Only the first {} of {} buffers have a column.", maxBuffers, buffers.size()));
        figure.notes.push_back({"Not drawn", figure.key.back()});
    }
    packInRows(figure, 3.8);
    figure.guide = std::make_shared<const GraphGuide>(std::move(all));
    std::vector<std::string> lines;
    std::ranges::transform(graph.edges, std::back_inserter(lines),
                           [](const Edge& edge) { return capitalised(toString(edge)) + '.'; });
    std::ranges::transform(graph.copies, std::back_inserter(lines),
                           [](const BufferCopy& copy) { return toString(copy) + '.'; });
    figure.notes.push_back({"Edges and copies", lines.empty() ? "There are none." : join(lines, "\n")});
    if (isSycl) {
        figure.notes.push_back(
            {"What is not drawn", "USM makes no edges. Events, an in-order queue and host accessors can add more."});
    }
    return figure;
}

} // namespace warplens::trace
