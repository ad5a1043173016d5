#include "core/views/trace/trace_figure.hpp"

#include "core/base/text.hpp"
#include "core/kernel/trace/template_arguments.hpp"
#include "core/views/trace/arrays_guide.hpp"
#include "core/views/trace/line_costs.hpp"
#include "core/views/trace/overviews.hpp"
#include "core/views/trace/pipeline_figure.hpp"

#include <fmt/core.h>

#include <set>

namespace warplens::trace {
namespace {

using Reach = TracePlace::Reach;
using Labels = TracePlace::Labels;

/// "1,2" for one thread, "*,2" for a row of the block, "4–7" for a run, and otherwise how many there are.
std::string labelOf(std::span<const Owner> owners, const Dim3& block, const Wording& wording) {
    std::string first = wording.coordinatesOf(block, owners.front().thread);
    const std::string last = wording.coordinatesOf(block, owners.back().thread);
    if (owners.size() == 1) {
        return first;
    }
    const std::vector<std::string_view> from = split(first, ",");
    const std::vector<std::string_view> to = split(last, ",");
    std::int64_t spanned = 1;
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < from.size(); ++i) {
        const std::size_t axis = wording.syclRank > 0 ? from.size() - 1 - i : i;
        const auto isAlike = [&](Owner owner) {
            return block.placeOf(owner.thread)[axis] == block.placeOf(owners.front().thread)[axis];
        };
        const bool varies = !std::ranges::all_of(owners, isAlike);
        spanned *= varies ? block.sides[axis] : 1;
        parts.emplace_back(varies ? "*" : to[i]);
    }
    if (spanned == std::ssize(owners)) {
        return parts.size() > 1 ? join(parts, ",") : "all";
    }
    const bool isRun = parts.size() == 1 && owners.back().thread - owners.front().thread + 1 == std::ssize(owners);
    return isRun ? fmt::format("{}–{}", first, last) : fmt::format("×{}", owners.size());
}

/// Long template arguments are left out.
std::string titleOf(std::string_view kernel) {
    constexpr std::size_t maxLength = 40;
    return shortened(kernel.size() > maxLength ? withoutTemplateArguments(kernel) : kernel, maxLength);
}

class ArraysFigure {
public:
    ArraysFigure(const std::shared_ptr<const Timeline>& timeline, const TracePlace& place)
        : m_timeline(timeline), m_trace(timeline->trace()), m_place(place),
          m_steps(stepsAround(timeline->steps(), place)) {}

    [[nodiscard]] Figure build() const {
        std::vector<Sheet> sheets = sheetsOf(*m_timeline, m_place, m_steps);
        std::erase_if(sheets, [&](const Sheet& sheet) {
            return m_place.subject == TracePlace::Subject::Pipeline &&
                   (m_trace.arrays[sheet.array].space != Space::Shared ||
                    m_timeline->touchesOf(sheet.array, m_steps).empty());
        });
        Figure figure{.title = fmt::format("{}, {} {}", titleOf(m_timeline->report().kernel), m_trace.wording.block(),
                                           m_trace.wording.placeOf(m_trace.grid, m_place.block)),
                      .threads = m_trace.block.count()};
        figure.grids.push_back(threadsGrid(m_trace));
        figure.grids.back().isMinor = !m_steps.empty();
        for (const Sheet& sheet : sheets) {
            figure.grids.push_back(filled(sheet));
        }
        packInRows(figure, m_trace.block.rank() > 2 || m_place.labels == Labels::Values ? 1.4 : 1);
        std::set<std::int32_t> lines;
        std::ranges::for_each(m_steps, [&](std::size_t step) { lines.insert(m_timeline->steps()[step].line); });
        figure.lines.assign(lines.begin(), lines.end());
        figure.subtitle = heading();
        figure.key = {key()};
        if (const CodeForm code = m_timeline->report().code; code == CodeForm::Optimized) {
            figure.key.emplace_back(sentenceOn(code));
        }
        figure.labelKey = labelKey();
        if (const std::string omitted = omissionsOf(sheets, m_trace);
            !omitted.empty() && m_place.subject == TracePlace::Subject::Arrays) {
            figure.key.push_back(omitted);
            figure.notes.push_back({"Not drawn", omitted});
        }
        figure.guide = std::make_shared<const ArraysGuide>(m_timeline, std::move(sheets), m_steps);
        addNotes(figure);
        return figure;
    }

private:
    [[nodiscard]] Grid filled(const Sheet& sheet) const {
        Grid grid = gridOf(sheet, m_trace);
        const auto mark = [&](Cell cell, Mark how) {
            grid.marks.resize(grid.extent.rows * grid.extent.cols);
            grid.marks[grid.extent.indexOf(cell)] = how;
        };
        std::vector<std::vector<std::int64_t>> indices(m_trace.block.count());
        for (const Touch& touch : m_timeline->touchesOf(sheet.array, m_steps)) {
            const std::optional<Cell> cell = sheet.cellOf(touch.index);
            if (!cell) {
                continue;
            }
            const Access& access = m_trace.accesses[touch.access];
            std::vector<std::int64_t>& own = indices[access.isWarpWide ? access.warp * warpSize : touch.thread];
            if (const std::int64_t index = grid.extent.indexOf(*cell); own.empty() || own.back() != index) {
                own.push_back(index);
            }
            if (access.op != Op::Read) {
                mark(*cell, Mark::Mild);
            }
        }
        for (const Finding& finding : m_trace.findings) {
            const bool isHere =
                finding.thread.block == m_place.block || finding.other.value_or(finding.thread).block == m_place.block;
            if (const std::optional<Cell> cell = sheet.cellOf(finding.index);
                cell && isHere && finding.array == sheet.array) {
                mark(*cell, Mark::Severe);
            }
        }
        grid.isMinor = !m_steps.empty() && std::ranges::all_of(indices, [](const auto& own) { return own.empty(); });
        grid.caption = grid.isMinor ? "" : grid.caption;
        grid.rowAxis = grid.isMinor ? "" : grid.rowAxis;
        grid.content = Ownership(grid.extent, std::move(indices));
        // Narrow cells keep a wide and low array from making the cells of the step's other arrays small.
        if (!grid.isMinor && grid.extent.cols > 2 * std::int64_t{warpSize} && grid.extent.rows <= warpSize) {
            grid.cellScale.across = warpSize / static_cast<double>(grid.extent.cols);
        }
        // So do low cells for a narrow array that is too tall for labels anyway.
        if (!grid.isMinor && grid.extent.rows > 16 * std::int64_t{warpSize} && grid.extent.cols <= warpSize) {
            grid.cellScale.down = warpSize / static_cast<double>(grid.extent.rows);
        }
        grid.labelling = labellingOf(sheet, *grid.ownership());
        return grid;
    }

    [[nodiscard]] bool isWarpWide(std::size_t array) const {
        const auto isOfArray = [&](std::uint32_t place) { return m_trace.accesses[place].array == array; };
        const auto isOfWarp = [&](std::uint32_t place) {
            return isOfArray(place) && m_trace.accesses[place].isWarpWide;
        };
        return std::ranges::any_of(m_steps, [&](std::size_t step) {
            return std::ranges::any_of(m_timeline->steps()[step].accesses, isOfWarp);
        });
    }

    [[nodiscard]] Labelling labellingOf(const Sheet& sheet, const Ownership& ownership) const {
        if (m_place.labels != Labels::Threads) {
            const bool isValue = m_place.labels == Labels::Values;
            return {[timeline = m_timeline, sheet, isValue, step = m_steps.empty() ? 0 : m_steps.back()](Cell cell) {
                        const std::optional<Element> element = sheet.elementAt(cell);
                        if (!element) {
                            return std::string();
                        }
                        return isValue ? timeline->valueOf(*element, step, 4)
                                       : std::to_string(timeline->readsOf(*element));
                    },
                    isValue ? "000" : "00"};
        }
        return {[ownership, block = m_trace.block, wording = m_trace.wording,
                 isOfWarps = isWarpWide(sheet.array)](Cell cell) {
                    const std::span<const Owner> owners = ownership.ownersOf(cell);
                    if (owners.empty() || isOfWarps) {
                        return owners.empty() ? ""
                                              : fmt::format("W{}{}", owners.front().thread / warpSize,
                                                            owners.size() > 1 ? "+" : "");
                    }
                    return labelOf(owners, block, wording);
                },
                m_trace.wording.coordinatesOf(m_trace.block, m_trace.block.count() - 1)};
    }

    [[nodiscard]] std::string betweenBarriers(std::uint32_t passed) const {
        const std::int32_t before = m_timeline->lineOfBarrier(passed);
        const std::int32_t after = m_timeline->lineOfBarrier(passed + 1);
        return fmt::format("from {} to {}", before > 0 ? "the barrier on " + m_trace.lines.nameOf(before) : "the start",
                           after > 0 ? "the barrier on " + m_trace.lines.nameOf(after) : "the end");
    }

    [[nodiscard]] std::string heading() const {
        const std::span<const TraceStep> all = m_timeline->steps();
        if (all.empty()) {
            return fmt::format("This {} touches no array{}", m_trace.wording.block(),
                               m_trace.isComplete ? "" : ", or was not reached");
        }
        const TraceStep& step = all[m_place.step];
        const std::int64_t passes = std::ranges::count(all, step.line, &TraceStep::line);
        switch (m_place.reach) {
        case Reach::Line:
            return fmt::format("Step {} of {}: {}{}", m_place.step + 1, all.size(), m_trace.lines.nameOf(step.line),
                               passes > 1 ? fmt::format(", pass {} of {}", step.pass + 1, passes) : "");
        case Reach::Barrier:
            return fmt::format("Steps {}–{} of {}, {}", m_steps.front() + 1, m_steps.back() + 1, all.size(),
                               betweenBarriers(step.barriers));
        case Reach::EveryPass:
            return fmt::format("{}, {}", capitalised(m_trace.lines.nameOf(step.line)),
                               passes > 1 ? fmt::format("all {} passes", passes) : "its only pass");
        default:
            return fmt::format("All {}", counted(std::ssize(all), "step"));
        }
    }

    [[nodiscard]] std::string key() const {
        const std::string finding =
            fmt::format(", an orange frame a finding{}", m_timeline->report().isGuessed ? " of a guessed launch" : "");
        return fmt::format("Colours are as under {}s. A dot marks a write{}.", capitalised(m_trace.wording.thread()),
                           m_trace.findings.empty() ? "" : finding);
    }

    [[nodiscard]] std::string labelKey() const {
        const std::array<std::string, 3> labels{
            fmt::format("Labels are {}s, and {}.", m_trace.wording.thread(),
                        m_trace.block.rank() > 1 ? "* stands for a whole axis" : "×3 stands for three of them"),
            std::string("Labels are the values afterwards.") +
                (m_trace.skipsBlocks || !m_timeline->knowsOtherBlocks() ? " A ? is unknown." : ""),
            m_timeline->knowsOtherBlocks()
                ? fmt::format("Labels count all reads, in {} memory those of this {}.",
                              m_trace.wording.of(Space::Shared), m_trace.wording.block())
                : fmt::format("Labels count the reads of this {}.", m_trace.wording.block())};
        return labels[static_cast<std::size_t>(m_place.labels)];
    }

    void addNotes(Figure& figure) const {
        const Report& report = m_timeline->report();
        std::vector<std::string> reuse;
        for (std::size_t i = 0; i < report.trace.reuse.size(); ++i) {
            if (!m_trace.arrays[i].isInternal) {
                reuse.push_back(fmt::format("{}: {}", m_trace.arrays[i].name, toString(report.trace.reuse[i])));
            }
        }
        std::vector<std::string> costs;
        for (const LineCost& cost : report.costs) {
            if (std::ranges::binary_search(figure.lines, cost.line)) {
                costs.push_back(
                    fmt::format("{}, {}", capitalised(m_trace.lines.nameOf(cost.line)), toString(cost, m_trace.lines)));
            }
        }
        std::vector<std::string> notes = m_trace.notes;
        notes.emplace_back(sentenceOn(report.code));
        if (m_timeline->sequence().pendingCosts) {
            notes.emplace_back("The costs follow once the optimized code is compiled.");
        }
        if (!m_timeline->knowsSources() && !m_steps.empty()) {
            notes.push_back(fmt::format("This {} runs too long for all its arrows{}.", m_trace.wording.block(),
                                        m_timeline->isWhole() ? "" : ", and only its first steps are shown"));
        }
        for (const auto& [title, text] :
             {std::pair(m_trace.skipsBlocks || !m_trace.work.fitsLog() ? "Costs, as written in PTX"
                                                                       : "Costs in the whole launch, as written in PTX",
                        join(costs, "\n")),
              {"Reuse", join(reuse, "\n")},
              {"Notes", join(notes, "\n")},
              {"Printed", shortened(m_trace.printed, 1000)}}) {
            if (!text.empty()) {
                figure.notes.push_back({title, text});
            }
        }
    }

    std::shared_ptr<const Timeline> m_timeline;
    const Trace& m_trace;
    TracePlace m_place;
    std::vector<std::size_t> m_steps;
};

/// Says that only some blocks were traced, and what the drawn one has shown if it is not among them.
Figure withSampleNoted(Figure figure, const Timeline& timeline) {
    const Trace& trace = timeline.trace();
    if (!trace.skipsBlocks) {
        return figure;
    }
    figure.subtitle += fmt::format("{}{} traced", figure.subtitle.empty() ? "" : " · ", tracedBlocksText(trace));
    std::string text = fmt::format("Only the {}s {} were checked and counted.", trace.wording.block(),
                                   shortened(tracedBlocksList(timeline.report()), 400));
    const std::span own = std::span(trace.findings).subspan(timeline.report().trace.findings.size());
    if (timeline.wasSkipped() && !trace.hasSignals) {
        text +=
            fmt::format(" This one was checked by itself, and has {}.", own.empty() ? "no findings" : "these findings");
        figure.subtitle += own.empty() ? "" : fmt::format(" · this one has {}", counted(std::ssize(own), "finding"));
    }
    for (const Finding& finding : own) {
        text += fmt::format("\n{}: {}", trace.lines.nameOf(finding.line), toString(finding));
    }
    figure.notes.insert(figure.notes.begin(), {"Sample", text});
    return figure;
}

} // namespace

Figure figureOf(const std::shared_ptr<const Timeline>& timeline, const TracePlace& place) {
    if (place.subject == TracePlace::Subject::Banks) {
        return withSampleNoted(costFigure(*timeline, place), *timeline);
    }
    Figure figure;
    if (place.subject == TracePlace::Subject::Arrays) {
        figure = ArraysFigure(timeline, place).build();
    } else if (place.subject == TracePlace::Subject::Pipeline) {
        TracePlace ofStep = place;
        ofStep.reach = Reach::Line;
        figure = pipelineFigure(timeline, place, ArraysFigure(timeline, ofStep).build());
    } else {
        figure =
            place.subject == TracePlace::Subject::Launch ? launchFigure(timeline) : graphFigure(timeline->sequence());
    }
    figure.style = {.prompt = figure.lines.empty() ? "Click a cell to see what it stands for."
                                                   : "Click a cell for who touched it and where its value came from, "
                                                     "or a line of the source for its cells.",
                    .colourings = std::vector{ColourBy::Thread, ColourBy::Warp},
                    .hasDenseLinks = true};
    for (Grid& grid : std::span(figure.grids).subspan(1)) {
        grid.followsElement = true; // The first grid has the threads themselves.
    }
    if (const std::vector<std::string> findings = findingLinesOf(timeline->sequence()); !findings.empty()) {
        figure.notes.insert(figure.notes.begin(), {"Findings", join(findings, "\n")});
    }
    return withSampleNoted(std::move(figure), *timeline);
}

std::vector<std::string> findingLinesOf(const Sequence& sequence) {
    std::vector<std::string> lines;
    for (std::size_t launch = 0; launch < sequence.launches.size(); ++launch) {
        for (const Finding& finding : sequence.launches[launch].trace.findings) {
            lines.push_back(
                fmt::format("{}{}{}: {}", sequence.launches.size() > 1 ? fmt::format("launch {}, ", launch + 1) : "",
                            sequence.launches[launch].trace.lines.nameOf(finding.line),
                            sequence.launches[launch].isGuessed ? " (guessed launch)" : "", toString(finding)));
        }
    }
    return lines;
}

Selection selectionOf(const Figure& figure, const Finding& finding) {
    const auto* const guide = dynamic_cast<const ArraysGuide*>(figure.guide.get());
    return {guide != nullptr && finding.array ? guide->cellOf({*finding.array, finding.index}) : std::nullopt,
            static_cast<std::int32_t>(finding.thread.thread)};
}

Selection followed(const Selection& selection, const Figure& from, const Figure& to) {
    const auto* const before = dynamic_cast<const ArraysGuide*>(from.guide.get());
    const auto* const after = dynamic_cast<const ArraysGuide*>(to.guide.get());
    if (before == nullptr || after == nullptr || !selection.cell || selection.cell->grid >= from.grids.size()) {
        return selection;
    }
    const std::optional<Element> element = before->elementAt(*selection.cell);
    return element ? Selection{after->cellOf(*element), selection.thread} : selection;
}

} // namespace warplens::trace
