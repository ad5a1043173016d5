#include "core/kernel/replay/graph.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

/// The launches that have used one buffer so far.
struct History {
    std::optional<std::size_t> writer;
    std::vector<std::size_t> readers; ///< The launches that have read it since it was last written.
    bool hasHostData = false;
};

/// A launch's accessors on one buffer count together.
std::vector<Declared> mergedByBuffer(const Report& report) {
    std::vector<Declared> merged;
    for (const Declared& one : report.declared) {
        if (const auto same = std::ranges::find(merged, one.buffer, &Declared::buffer); same != merged.end()) {
            same->reads = same->reads || one.reads;
            same->writes = same->writes || one.writes;
            same->isUninitialised = same->isUninitialised && one.isUninitialised;
        } else if (!one.isUsm) {
            merged.push_back(one);
        }
    }
    return merged;
}

void addUse(Graph& graph, History& history, const Declared& use, std::size_t launch) {
    for (const std::size_t reader : use.writes ? history.readers : std::vector<std::size_t>()) {
        graph.edges.push_back({reader, launch, use.buffer, "write after read"});
    }
    if (history.writer && (!use.writes || history.readers.empty())) {
        graph.edges.push_back({*history.writer, launch, use.buffer,
                               use.reads && !use.isUninitialised ? "read after write" : "write after write"});
    }
    if (use.writes) {
        history = {launch, {}, history.hasHostData};
    } else {
        history.readers.push_back(launch);
    }
}

} // namespace

Graph graphOf(const Sequence& sequence) {
    Graph graph;
    std::map<std::string, History> histories;
    for (std::size_t launch = 0; launch < sequence.launches.size(); ++launch) {
        const Report& report = sequence.launches[launch];
        if (report.trace.wording.syclRank == 0 && launch > 0) {
            graph.edges.push_back({launch - 1, launch, "", "one stream runs them in order"});
        }
        for (const Declared& use : mergedByBuffer(report)) {
            const auto [entry, isFirst] = histories.try_emplace(use.buffer, History{.hasHostData = use.hasHostData});
            if (isFirst && use.hasHostData) {
                graph.copies.push_back({use.buffer, launch, true, use.isUninitialised});
            }
            addUse(graph, entry->second, use, launch);
        }
    }
    for (const auto& [buffer, history] : histories) {
        if (history.writer && history.hasHostData) {
            graph.copies.push_back({buffer, *history.writer, false});
        }
    }
    return graph;
}

std::string toString(const Edge& edge) {
    return fmt::format("launch {} waits for launch {}: {}{}", edge.to + 1, edge.from + 1, edge.why,
                       edge.buffer.empty() ? "" : " of " + edge.buffer);
}

std::string toString(const BufferCopy& copy) {
    if (copy.isSaved) {
        return fmt::format("because of no_init, {} is not copied to the device before launch {}", copy.buffer,
                           copy.launch + 1);
    }
    return fmt::format("{} is copied {} launch {}", copy.buffer,
                       copy.isToDevice ? "to the device before" : "back to the host after", copy.launch + 1);
}

std::string toString(const Declared& declared) {
    if (declared.isUsm) {
        return "USM";
    }
    const std::string mode = declared.reads ? "read" : "write";
    return (declared.reads && declared.writes ? "read_write" : mode) + (declared.isUninitialised ? ", no_init" : "");
}

std::string usageOf(const Report& report, std::string_view name) {
    const auto array = std::ranges::find(report.trace.arrays, name, &Array::name);
    const Reuse reuse =
        array != report.trace.arrays.end() ? report.trace.reuse[array - report.trace.arrays.begin()] : Reuse();
    return std::array{"nothing", "read", "write",
                      "read, write"}[(reuse.reads > 0 ? 1 : 0) + (reuse.writes > 0 ? 2 : 0)];
}

} // namespace warplens::trace
