#include "core/base/text.hpp"
#include "core/kernel/replay/graph.hpp"
#include "core/views/trace/reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

namespace warplens::trace {
namespace {

void writeArray(std::ostream& out, const Trace& trace, const Array& array, const Reuse& reuse) {
    constexpr std::size_t maxShown = 8;
    out << fmt::format("  {} {} {}{}: {}", trace.wording.of(array.space), array.type.spelling, array.name,
                       array.typeText().substr(array.type.spelling.size()), toString(reuse));
    std::vector<std::string> values(
        array.space == Space::Global && reuse.writes > 0 ? std::min(array.numbers(), maxShown) : 0);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = array.isKnown(i) ? roundedText(array.fieldOf(i).type, array.bitsOf(i), 7) : "?";
    }
    out << (values.empty()
                ? "\n"
                : fmt::format("\n    now {}{}\n", join(values, ", "), array.numbers() > maxShown ? ", …" : ""));
}

void writeAccesses(std::ostream& out, const Trace& trace) {
    out << "\nAccesses\n";
    for (const Access& access : trace.accesses) {
        const Array& array = trace.arrays[access.array];
        trace.forEachLaneOf(access, [&](std::uint32_t thread, std::int64_t offset) {
            const auto [first, last] = elementsAt(array, access, offset);
            out << fmt::format("  {}: {}{}, {} {}{}\n", trace.lines.nameOf(access.line),
                               access.isWarpWide ? "the warp of " : "",
                               trace.nameOf({access.block, access.isWarpWide ? thread / warpSize * warpSize : thread}),
                               opNames[access.op], array.nameAt(offset),
                               last > first ? fmt::format(" and the next {}", last - first) : "");
        });
    }
}

void writeLaunch(std::ostream& out, const Report& report, const ReportOptions& options) {
    const Trace& trace = report.trace;
    writeFindings(out, report, options.findingsWritten);
    if (!trace.unlistedFindings.empty()) {
        out << fmt::format("  … and {} on other lines, past the 64 of a kind that are listed.\n",
                           counted(std::ssize(trace.unlistedFindings), "more finding"));
    }
    for (const std::string& note : trace.notes) {
        out << "  " << printable(note) << '\n';
    }
    out << "\nArrays\n";
    for (std::size_t i = 0; i < report.trace.reuse.size(); ++i) {
        if (!trace.arrays[i].isInternal) {
            writeArray(out, trace, trace.arrays[i], report.trace.reuse[i]);
        }
    }
    out << (report.costs.empty() ? "" : "\nCosts, as written in the optimized PTX\n");
    for (const LineCost& cost : report.costs) {
        out << fmt::format("  {}, {}\n", trace.lines.nameOf(cost.line), toString(cost, trace.lines));
    }
    out << (trace.printed.empty() ? "" : "\nPrinted\n");
    for (const std::string_view line : split(trace.printed, "\n")) {
        out << "  " << printable(line) << '\n';
    }
    if (options.listsAccesses) {
        writeAccesses(out, trace);
    }
}

} // namespace

void writeFindings(std::ostream& out, const Report& report, std::size_t first) {
    const Trace& trace = report.trace;
    if (first == 0) {
        out << fmt::format(
            "{}: {} of {}{}\n", printable(report.kernel), tracedBlocksText(trace) + (trace.skipsBlocks ? ", each" : ""),
            counted(trace.block.count(), trace.wording.thread()), trace.isComplete ? "" : ", stopped by a finding");
        for (const std::string& sentence : sentencesOn(report.taken)) {
            out << printable(sentence) << '\n';
        }
        out << sentenceOn(report.code) << "\n\n";
        if (trace.skipsBlocks) {
            constexpr std::size_t longest = 160;
            const std::string blocks = tracedBlocksList(report);
            out << fmt::format("Only the {}s {} ran, and all counts below are theirs. A value that the others may have "
                               "written is shown as ?. --blocks all runs them too.\n\n",
                               trace.wording.block(),
                               blocks.size() > longest ? blocks.substr(0, blocks.rfind(',', longest) + 1) + "…"
                                                       : blocks);
        }
        const std::string heading = report.isGuessed ? "Findings of a guessed launch\n" : "Findings\n";
        out << (trace.findings.empty() ? "No findings. " + toString(coverageOf(report)) + '\n' : heading);
    }
    for (const Finding& finding : std::span(trace.findings).subspan(first)) {
        out << fmt::format("  {}, {}\n", trace.lines.nameOf(finding.line), printable(toString(finding)));
    }
}

void writeText(std::ostream& out, const Sequence& sequence, const std::optional<Checked>& checked,
               const ReportOptions& options) {
    for (std::size_t number = 0; const Report& report : sequence.launches) {
        out << (sequence.plan.launches.size() > 1 ? fmt::format("{}Launch {}, ", number > 0 ? "\n" : "", number + 1)
                                                  : "");
        writeLaunch(out, report, options);
        ++number;
    }
    if (const Graph graph = graphOf(sequence);
        !sequence.launches.front().declared.empty() && graph.edges.size() + graph.copies.size() > 0) {
        out << "\nThe scheduler's graph\n";
        std::ranges::for_each(graph.edges, [&](const Edge& edge) { out << "  " << toString(edge) << '\n'; });
        std::ranges::for_each(graph.copies, [&](const BufferCopy& copy) { out << "  " << toString(copy) << '\n'; });
    }
    if (checked && checked->evidence) {
        out << '\n' << printable(summary(*checked->evidence)) << ".\n";
        for (const std::string& mismatch : checked->evidence->ofTrace.value_or(Evidence::OfTrace()).mismatches) {
            out << "  " << printable(mismatch) << '\n';
        }
        out << "  " << checked->evidence->scope << '\n';
    } else if (checked) {
        out << "\nNot measured: " << printable(checked->whyNot) << ".\n";
    }
}

} // namespace warplens::trace
