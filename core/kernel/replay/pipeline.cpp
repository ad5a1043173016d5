#include "core/kernel/replay/pipeline.hpp"

#include <fmt/core.h>

#include <map>

namespace warplens::trace {
namespace {

using EventKind = PipelineEvent::Kind;

/// Warps have one role if they wait for the same phases on the same lines, and start the same products. The one with
/// the most events stands for them all.
std::vector<std::pair<std::uint32_t, NumberSet>> rolesOf(std::span<const PipelineEvent> events) {
    using Waits = std::vector<std::tuple<std::int32_t, std::uint32_t, std::int64_t>>;
    std::map<std::uint32_t, Waits> waits;
    std::map<std::uint32_t, std::int64_t> counts;
    for (const PipelineEvent& event : events) {
        Waits& own = waits[event.warp];
        if (event.kind == EventKind::Wait || event.kind == EventKind::Product) {
            own.emplace_back(event.line, event.barrier, event.phase);
        }
        counts[event.warp] += event.kind != EventKind::Sync ? 1 : 0;
    }
    std::vector<std::pair<std::uint32_t, NumberSet>> roles;
    for (const auto& [warp, count] : counts) {
        if (count == 0) {
            continue;
        }
        const Waits& own = waits[warp];
        auto role = std::ranges::find_if(roles, [&](const auto& one) { return waits[one.first] == own; });
        role = role != roles.end() ? role : roles.emplace(role, warp, NumberSet());
        role->first = count > counts[role->first] ? warp : role->first;
        role->second.insert(warp);
    }
    return roles;
}

std::string nameOfWarps(const NumberSet& warps) {
    const auto [begin, end] = warps.ranges().front();
    const std::string more = warps.ranges().size() > 1 ? "…" : "";
    return warps.size() == 1
               ? fmt::format("warp {}", begin)
               : fmt::format("warps {}{}{}", begin, end - begin > 1 ? fmt::format("–{}", end - 1) : "", more);
}

class PipelineLayout {
public:
    explicit PipelineLayout(std::span<const PipelineEvent> events) {
        for (auto& [warp, warps] : rolesOf(events)) {
            m_rows[warp] = {.warps = std::move(warps)};
        }
        findStages(events);
        for (const PipelineEvent& event : events) {
            if (const auto row = m_rows.find(event.warp); row != m_rows.end()) {
                place(event, row->second);
            }
        }
    }

    [[nodiscard]] Pipeline finish() {
        std::int64_t end = 0;
        std::ranges::for_each(m_pipeline.spans, [&](const Pipeline::Span& span) { end = std::max(end, span.last); });
        for (Pipeline::Span& span : m_pipeline.spans) {
            span.last = span.isOfEngine && !span.isAwaited ? end : span.last;
        }
        addWarps(true);
        addEngine("TMA load", EventKind::Load);
        addWarps(false);
        addEngine("wgmma", EventKind::Product);
        addEngine("TMA store", EventKind::Store);
        return std::move(m_pipeline);
    }

private:
    struct Row {
        NumberSet warps;
        std::int64_t next = 0;             ///< The first free column.
        std::optional<std::int64_t> stage; ///< The one that it has last waited for.
        std::vector<std::size_t> groups;   ///< The spans of its stores and products that it has not waited for.
    };

    /// The mbarriers that loads complete on are the stages. One that is waited for just before a load has its stage.
    void findStages(std::span<const PipelineEvent> events) {
        std::set<std::uint32_t> full;
        for (const PipelineEvent& event : events) {
            if (event.kind == EventKind::Load && full.insert(event.barrier).second) {
                m_stages[event.barrier] = std::ssize(full) - 1;
            }
        }
        std::map<std::uint32_t, std::uint32_t> awaited;
        for (const PipelineEvent& event : events) {
            if (event.kind == EventKind::Wait) {
                awaited[event.warp] = event.barrier;
            } else if (event.kind == EventKind::Load && awaited.contains(event.warp)) {
                m_stages.emplace(awaited.extract(event.warp).mapped(), m_stages[event.barrier]);
            }
        }
    }

    [[nodiscard]] std::vector<std::size_t> causesOf(const PipelineEvent& event, Row& row) {
        if (event.kind == EventKind::Wait) {
            return m_signals[{event.barrier, event.phase}];
        }
        std::vector<std::size_t> causes;
        const EventKind work = event.kind == EventKind::ProductsDone ? EventKind::Product : EventKind::Store;
        if (event.kind == EventKind::ProductsDone || event.kind == EventKind::StoresDone) {
            std::erase_if(row.groups, [&](std::size_t span) {
                const PipelineEvent& started = m_pipeline.spans[span].event;
                const bool isCovered = started.kind == work && started.phase <= event.phase;
                if (isCovered) {
                    causes.push_back(span);
                }
                return isCovered;
            });
        }
        return causes;
    }

    /// All rows that meet at a barrier have it in one column. Their events follow each other, so none has gone on yet.
    void align(Pipeline::Span& sync) {
        std::vector<std::size_t>& met = m_syncs[sync.event.phase];
        for (const std::size_t other : met) {
            sync.first = std::max(sync.first, m_pipeline.spans[other].first);
        }
        for (const std::size_t other : met) {
            Pipeline::Span& span = m_pipeline.spans[other];
            if (Row& row = m_rows[span.event.warp]; row.next == span.first + 1) {
                span.first = span.last = sync.first;
                row.next = sync.first + 1;
            }
        }
        met.push_back(m_pipeline.spans.size());
    }

    void place(const PipelineEvent& event, Row& row) {
        std::vector<Pipeline::Span>& spans = m_pipeline.spans;
        Pipeline::Span span{.event = event, .first = row.next, .causes = causesOf(event, row)};
        for (const std::size_t cause : span.causes) {
            span.first = std::max(span.first, spans[cause].last + 1);
        }
        for (const std::size_t cause : span.causes) {
            if (Pipeline::Span& work = spans[cause]; work.isOfEngine && !std::exchange(work.isAwaited, true)) {
                work.last = span.first - 1;
            }
        }
        if (event.kind == EventKind::Sync) {
            align(span);
        }
        const bool hasBarrier =
            event.kind == EventKind::Load || event.kind == EventKind::Arrive || event.kind == EventKind::Wait;
        if (const auto stage = m_stages.find(event.barrier); hasBarrier && stage != m_stages.end()) {
            span.stage = stage->second;
        }
        row.stage = event.kind == EventKind::Wait ? span.stage : row.stage;
        span.stage = event.kind == EventKind::Product ? row.stage : span.stage;
        span.stage = !hasBarrier && !span.causes.empty() ? spans[span.causes.back()].stage : span.stage;
        span.last = span.first;
        row.next = span.first + 1;
        spans.push_back(span);
        if (event.kind <= EventKind::Product) {
            span.isOfEngine = true;
            spans.push_back(span);
        }
        if (event.kind == EventKind::Product || event.kind == EventKind::Store) {
            row.groups.push_back(spans.size() - 1);
        } else if ((event.kind == EventKind::Load || event.kind == EventKind::Arrive) && !event.isRemote) {
            // The arrival that announces a load's bytes needs no arrow of its own.
            std::vector<std::size_t>& signals = m_signals[{event.barrier, event.phase}];
            std::erase_if(signals, [&](std::size_t other) {
                return !spans[other].isOfEngine && spans[other].event.warp == event.warp;
            });
            signals.push_back(spans.size() - 1);
        }
    }

    /// An empty row between two roles leaves room for the arrows.
    [[nodiscard]] std::int64_t nextRow() const {
        return m_pipeline.roles.empty() ? 0 : m_pipeline.roles.back().firstRow + m_pipeline.roles.back().rows + 1;
    }

    /// Adds the roles that only load, or else the others.
    void addWarps(bool areProducers) {
        for (const auto& [warp, row] : m_rows) {
            std::vector<Pipeline::Span*> own;
            std::set<EventKind> kinds;
            for (Pipeline::Span& span : m_pipeline.spans) {
                if (!span.isOfEngine && span.event.warp == warp) {
                    kinds.insert(own.emplace_back(&span)->event.kind);
                }
            }
            if ((kinds.contains(EventKind::Load) && !kinds.contains(EventKind::Product)) == areProducers) {
                std::ranges::for_each(own, [&](Pipeline::Span* span) { span->row = nextRow(); });
                m_pipeline.roles.push_back({nameOfWarps(row.warps), nextRow(), 1, row.warps});
            }
        }
    }

    void addEngine(const char* name, EventKind kind) {
        constexpr std::size_t maxRows = 8;
        const std::int64_t firstRow = nextRow();
        std::vector<Pipeline::Span*> own;
        for (Pipeline::Span& span : m_pipeline.spans) {
            if (span.isOfEngine && span.event.kind == kind) {
                own.push_back(&span);
            }
        }
        std::ranges::sort(own, {}, [](const Pipeline::Span* span) { return std::pair(span->first, span); });
        std::vector<std::int64_t> ends;
        for (Pipeline::Span* const span : own) {
            auto row = std::ranges::find_if(ends, [&](std::int64_t end) { return end < span->first; });
            if (row == ends.end()) {
                row = ends.size() < maxRows ? ends.emplace(row) : std::ranges::min_element(ends);
            }
            *row = span->last;
            span->row = firstRow + (row - ends.begin());
        }
        if (!ends.empty()) {
            m_pipeline.roles.push_back({name, firstRow, std::ssize(ends)});
        }
    }

    Pipeline m_pipeline;
    std::map<std::uint32_t, Row> m_rows;            ///< By the warp that stands for the role.
    std::map<std::uint32_t, std::int64_t> m_stages; ///< By mbarrier.
    std::map<std::pair<std::uint32_t, std::int64_t>, std::vector<std::size_t>> m_signals; ///< By mbarrier and phase.
    std::map<std::int64_t, std::vector<std::size_t>> m_syncs;
};

} // namespace

Pipeline pipelineOf(std::span<const PipelineEvent> events) {
    return PipelineLayout(events).finish();
}

} // namespace warplens::trace
