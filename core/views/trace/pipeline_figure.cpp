#include "core/views/trace/pipeline_figure.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/guide.hpp"
#include "core/kernel/sim/mbarriers.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

using PipelineSpan = Pipeline::Span;

constexpr std::int64_t pageColumns = 16;

std::string_view labelOfSpan(const PipelineSpan& span) {
    constexpr auto labels =
        std::to_array<std::string_view>({"load", "store", "mma", "arrive", "wait", "wait", "wait", "fence", "sync"});
    return labels[static_cast<std::size_t>(span.event.kind)];
}

std::string sentenceOnSpan(const PipelineSpan& span, const Trace& trace) {
    using Kind = PipelineEvent::Kind;
    const PipelineEvent& event = span.event;
    const auto barrier = [&] {
        return mbarrierName(trace.arrays, event.barrier) + (event.isRemote ? " in another block" : "");
    };
    const auto phase = [&] { return fmt::format("phase {} of {}", event.phase, barrier()); };
    switch (event.kind) {
    case Kind::Load:
        return fmt::format("It starts a load, which may write its tile until {} has been waited for.", phase());
    case Kind::Store:
        return fmt::format("It starts a store, which may read its tile until bulk group {} has been waited for.",
                           event.phase);
    case Kind::Product:
        return fmt::format("It starts group {} of wgmma, which may read its tiles and write its registers until that "
                           "has been waited for.",
                           event.phase);
    case Kind::Arrive:
        return fmt::format("It arrives for {}.", phase());
    case Kind::Wait:
        return event.phase < 0
                   ? fmt::format("It waits for the phase before the first of {}, and so goes on at once.", barrier())
                   : fmt::format("It waits for {}.", phase());
    case Kind::ProductsDone:
        return fmt::format("It waits for its groups of wgmma up to number {}.", event.phase);
    case Kind::StoresDone:
        return fmt::format("It waits for its bulk groups up to number {}.", event.phase);
    case Kind::Fence:
        return "Its proxy fence lets TMA and wgmma see what threads have written before.";
    case Kind::Sync:
        break;
    }
    return event.phase < 0 ? "It passes the barrier of the cluster." : "It passes a barrier of the block.";
}

/// The columns of a pipeline that are drawn together.
class PipelinePage {
public:
    PipelinePage(std::shared_ptr<const Timeline> timeline, std::size_t step) : m_timeline(std::move(timeline)) {
        const auto distanceOf = [&](const PipelineSpan& span) {
            return std::pair(!hasAccess(span), std::max(stepOf(span), step) - std::min(stepOf(span), step));
        };
        const std::vector<PipelineSpan>& spans = pipeline().spans;
        m_columns = std::ranges::max_element(spans, {}, &PipelineSpan::last)->last + 1;
        m_first = m_columns <= pageColumns + pageColumns / 4
                      ? 0
                      : std::ranges::min_element(spans, {}, distanceOf)->first / pageColumns * pageColumns;
        m_extent = {pipeline().roles.back().firstRow + pipeline().roles.back().rows,
                    m_columns <= pageColumns + pageColumns / 4 ? m_columns
                                                               : std::min(pageColumns, m_columns - m_first)};
        m_spans.resize(m_extent.rows * m_extent.cols);
        for (const PipelineSpan& span : spans) {
            for (std::int64_t col = std::max(span.first, m_first); col <= span.last && col < m_first + m_extent.cols;
                 ++col) {
                m_spans[m_extent.indexOf({span.row, col - m_first})] = &span;
            }
        }
    }

    [[nodiscard]] const Timeline& timeline() const { return *m_timeline; }
    [[nodiscard]] const PipelineSpan* spanAt(Cell cell) const { return m_spans[m_extent.indexOf(cell)]; }
    [[nodiscard]] static bool hasAccess(const PipelineSpan& span) {
        return span.event.kind <= PipelineEvent::Kind::Wait;
    }
    [[nodiscard]] std::size_t stepOf(const PipelineSpan& span) const {
        return m_timeline->stepOfAccess(span.event.access);
    }

    [[nodiscard]] std::string extentText() const {
        return m_extent.cols == m_columns
                   ? ""
                   : fmt::format(" · columns {}–{} of {}", m_first + 1, m_first + m_extent.cols, m_columns);
    }

    /// Each stage stands for the first thread of a hue.
    [[nodiscard]] Grid grid(std::size_t step) const {
        Grid grid{.name = "Pipeline",
                  .extent = m_extent,
                  .rowAxis = "",
                  .colAxis = "",
                  .caption = "in order, not in time",
                  .isFootprint = true,
                  .isBare = true,
                  .followsElement = true};
        grid.marks.assign(m_spans.size(), Mark::Absent);
        std::vector<std::vector<std::int64_t>> indices(warpSize);
        for (std::int64_t index = 0; index < std::ssize(m_spans); ++index) {
            if (const PipelineSpan* const span = m_spans[index]) {
                const Mark usual = hasAccess(*span) && stepOf(*span) == step ? Mark::Mild : Mark::None;
                grid.marks[index] = isInFinding(*span) ? Mark::Severe : usual;
                if (span->stage) {
                    indices[(4 * *span->stage + 2) % warpSize].push_back(index);
                }
            }
        }
        grid.content = Ownership(m_extent, std::move(indices));
        grid.labelling =
            Labelling{[page = *this](Cell cell) {
                          const PipelineSpan* const span = page.spanAt(cell);
                          if (span == nullptr || (cell.col > 0 && page.spanAt({cell.row, cell.col - 1}) == span)) {
                              return std::string();
                          }
                          return span->isOfEngine && span->stage ? fmt::format("S{}", *span->stage)
                                                                 : std::string(labelOfSpan(*span));
                      },
                      "arrive"};
        for (const Pipeline::Role& role : pipeline().roles) {
            grid.rowGroups.push_back({role.firstRow, role.firstRow + role.rows, role.name});
        }
        return grid;
    }

    [[nodiscard]] std::vector<Arrow> arrows() const {
        std::vector<Arrow> arrows;
        for (std::int64_t index = 0; index < std::ssize(m_spans); ++index) {
            for (const std::size_t number :
                 m_spans[index] != nullptr ? m_spans[index]->causes : std::vector<std::size_t>()) {
                if (const PipelineSpan& cause = pipeline().spans[number]; cause.last >= m_first) {
                    arrows.push_back({{0, {cause.row, cause.last - m_first}}, {0, m_extent.cellAt(index)}});
                }
            }
        }
        return arrows;
    }

private:
    [[nodiscard]] const Pipeline& pipeline() const { return m_timeline->pipeline(); }

    [[nodiscard]] bool isInFinding(const PipelineSpan& span) const {
        return std::ranges::any_of(m_timeline->trace().findings, [&](const Finding& finding) {
            return finding.thread.block == m_timeline->block() && hasAccess(span) && finding.line == span.event.line &&
                   m_timeline->stepOf(finding) == stepOf(span);
        });
    }

    std::shared_ptr<const Timeline> m_timeline;
    std::int64_t m_columns = 0; ///< Of the whole pipeline.
    std::int64_t m_first = 0;
    Extent m_extent;
    std::vector<const PipelineSpan*> m_spans; ///< By index.
};

/// Explains the first grid, and leaves the tiles to their own guide.
class PipelineGuide : public Guide {
public:
    PipelineGuide(PipelinePage page, std::shared_ptr<const Guide> ofTiles)
        : m_page(std::move(page)), m_ofTiles(std::move(ofTiles)) {}

    [[nodiscard]] const PipelinePage& page() const { return m_page; }
    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& /*figure*/, const CellRef& /*ref*/) const override {
        return {};
    }
    [[nodiscard]] Inspection explain(const Figure& figure, const CellRef& ref) const override {
        if (ref.grid > 0) {
            return m_ofTiles->explain(figure, ref);
        }
        const PipelineSpan* const span = m_page.spanAt(ref.cell);
        if (span == nullptr) {
            return {"Pipeline", {}, {"Nothing that orders the pipeline happens here."}};
        }
        const Trace& trace = m_page.timeline().trace();
        const auto role = std::ranges::find_if(m_page.timeline().pipeline().roles, [&](const Pipeline::Role& one) {
            return one.warps.contains(span->event.warp);
        });
        Inspection inspection{fmt::format("{}, {}", capitalised(role->name), trace.lines.nameOf(span->event.line)),
                              {},
                              {sentenceOnSpan(*span, trace)}};
        if (span->stage) {
            inspection.remarks.push_back(fmt::format("That is for stage {}.", *span->stage));
        }
        if (span->isOfEngine && !span->isAwaited && !span->event.isRemote) {
            inspection.remarks.emplace_back("No wait of this block is seen to end it.");
        }
        return inspection;
    }

private:
    PipelinePage m_page;
    std::shared_ptr<const Guide> m_ofTiles;
};

} // namespace

Figure pipelineFigure(const std::shared_ptr<const Timeline>& timeline, const TracePlace& place, Figure tiles) {
    if (timeline->pipeline().spans.empty()) {
        tiles.subtitle = timeline->trace().hasPipelines
                             ? "This block's pipeline cannot be drawn by itself"
                             : "This kernel has no mbarrier, TMA or wgmma, so there is no pipeline";
        return tiles;
    }
    PipelinePage page(timeline, place.step);
    Figure figure = std::move(tiles);
    figure.grids.front() = page.grid(place.step);
    figure.arrows = page.arrows();
    figure.subtitle += page.extentText();
    figure.key = {"Colours are stages. An engine's span lasts until it is waited for, and an arrow leads to the wait "
                  "that it ends. A dot marks the step."};
    figure.labelKey.clear();
    // The tiles take about as much height as the pipeline, and no more than its width.
    constexpr double aspect = 1.8;
    const Extent whole = figure.grids.front().extent;
    for (Grid& tile : std::span(figure.grids).subspan(1)) {
        const double side = std::min({1.0, 5.0 / static_cast<double>(tile.extent.rows),
                                      aspect * 0.8 * static_cast<double>(whole.cols) /
                                          static_cast<double>(tile.extent.cols * (std::ssize(figure.grids) - 1))});
        tile.cellScale = {side / aspect, side};
    }
    figure.placement = {.positions = inRows(std::array<std::int64_t, 2>{1, std::ssize(figure.grids) - 1}),
                        .cellAspect = aspect};
    figure.mainGrid = 0;
    figure.guide = std::make_shared<const PipelineGuide>(std::move(page), figure.guide);
    return figure;
}

std::optional<std::size_t> stepOfSpan(const Figure& figure, const Selection& selection) {
    const auto* const guide = dynamic_cast<const PipelineGuide*>(figure.guide.get());
    const PipelineSpan* const span = guide != nullptr && selection.cell && selection.cell->grid == 0
                                         ? guide->page().spanAt(selection.cell->cell)
                                         : nullptr;
    return span != nullptr && PipelinePage::hasAccess(*span) ? std::optional(guide->page().stepOf(*span))
                                                             : std::nullopt;
}

} // namespace warplens::trace
