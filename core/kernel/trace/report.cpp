#include "core/kernel/trace/report.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::trace {
namespace {

/// Writes an average as "2.5", "128" or "2,048": to three digits if it is small, and otherwise as a whole number.
std::string averageText(double average) {
    std::string text = average < 100 ? fmt::format("{:.3g}", average) : fmt::format("{:.0f}", average);
    for (std::size_t digits = std::min(text.find('.'), text.size()); digits > 3; digits -= 3) {
        text.insert(digits - 3, ",");
    }
    return text;
}

/// The optimizer makes one instruction of the accesses on several lines, and may give it a line that has no access.
/// Such a cost goes to the lines on which `written`, the run of the unoptimized code, makes that kind of access.
/// A cost that is on one of those already may still include any of them that has no cost of its own.
LineCost onWrittenLine(LineCost cost, std::span<const LineCost> all, const Trace& written) {
    std::set<std::int32_t> lines;
    for (std::size_t i = 0; i < written.reuse.size(); ++i) {
        for (const auto& [op, line] : written.reuse[i].lines) {
            if (op == cost.op && written.arrays[i].name == cost.array) {
                lines.insert(line);
            }
        }
    }
    const auto hasNoCost = [&](std::int32_t line) {
        return !std::ranges::binary_search(all, LineCost::Key(line, cost.arrayIndex, cost.op), {}, &LineCost::key);
    };
    if (lines.empty() || lines.contains(cost.line)) {
        std::ranges::copy_if(lines, std::inserter(cost.mergedLines, cost.mergedLines.end()), hasNoCost);
        return cost;
    }
    // It stands beside the last of those lines that has no such cost of its own.
    cost.line = std::ranges::max(lines, {}, [&](std::int32_t line) { return std::pair(hasNoCost(line), line); });
    lines.erase(cost.line);
    cost.mergedLines = std::move(lines);
    return cost;
}

} // namespace

std::vector<std::string> discardedBuffers(std::span<const Declared> declared) {
    std::vector<std::string> names;
    for (const Declared& one : declared) {
        const auto keeps = [&](const Declared& other) { return other.buffer == one.buffer && !other.isUninitialised; };
        if (std::ranges::none_of(declared, keeps)) {
            names.push_back(one.name);
        }
    }
    return names;
}

std::string_view sentenceOn(CodeForm code) {
    constexpr auto sentences = std::to_array<std::string_view>(
        {"The unoptimized code ran.", "The optimized code ran, since the unoptimized is too large.",
         "The PTX ran as it was given."});
    return sentences[static_cast<std::size_t>(code)];
}

std::vector<std::string> sentencesOn(const TakenLaunch& taken) {
    std::vector<std::string> sentences;
    bool hasBuffers = false;
    for (const auto& [start, options] :
         {std::pair(taken.place.empty() ? "From the source:" : fmt::format("From the launch on {}:", taken.place),
                    &taken.fromSource),
          {"Guessed:", &taken.guessed}}) {
        std::string text = start;
        for (const auto& [flag, value] : *options) {
            const bool isPlain = value.find_first_of("[{<( ") == std::string::npos;
            text += fmt::format(" {0} {2}{1}{2}", flag, value, isPlain ? "" : "'");
            hasBuffers = hasBuffers || value.find('[') != std::string::npos;
        }
        if (!options->empty()) {
            sentences.push_back(text);
        }
    }
    if (hasBuffers) {
        sentences.emplace_back("Host code is not run, so these buffers do not hold the program's data.");
    }
    return sentences;
}

Coverage coverageOf(const Report& report) {
    const Trace& trace = report.trace;
    Coverage coverage{{"races", "barriers", "bounds", "alignment", "undefined values"},
                      {"other inputs", "other launch sizes", "whether the results are right"}};
    if (trace.hasPipelines) {
        coverage.checked.insert(coverage.checked.end(), {"asynchronous copies and products", "proxy fences"});
        coverage.notChecked.insert(coverage.notChecked.end() - 1, "orders in which a thread would miss a phase");
    }
    if (trace.hasAtomics) {
        coverage.notChecked.insert(coverage.notChecked.end() - 1, "every order of the atomics");
    }
    if (report.code != CodeForm::Unoptimized) {
        coverage.notChecked.insert(coverage.notChecked.end() - 1, "faults that an optimizer has removed");
    }
    if (report.isCaptured) {
        coverage.notChecked.insert(coverage.notChecked.end() - 1,
                                   {"device memory that was never written", "the order between streams"});
    }
    if (report.code == CodeForm::Given || report.isCaptured) {
        coverage.notChecked.insert(coverage.notChecked.end() - 1, "barriers that a thread skips on its way out");
    }
    if (trace.skipsBlocks) {
        coverage.notChecked.insert(
            coverage.notChecked.begin(),
            fmt::format("the other {}", counted(trace.grid.count() - trace.tracedBlocks, trace.wording.block())));
    }
    if (!trace.isComplete) {
        coverage.notChecked.insert(coverage.notChecked.begin(), "everything after the finding that ended the run");
    }
    return coverage;
}

std::pair<Dim3, std::int64_t> globalPlaceOf(const Trace& trace, ThreadId id) {
    Dim3 all;
    std::int64_t number = 0;
    for (std::size_t axis = all.sides.size(); axis-- > 0;) {
        all.sides[axis] = trace.grid.sides[axis] * trace.block.sides[axis];
        number = number * all.sides[axis] + trace.grid.placeOf(id.block)[axis] * trace.block.sides[axis] +
                 trace.block.placeOf(id.thread)[axis];
    }
    return {all, number};
}

void addOptimized(Report& report, const Trace& optimized) {
    report.costs.clear();
    for (const LineCost& cost : optimized.costs) {
        addCosts(report.costs, {onWrittenLine(cost, optimized.costs, report.trace)});
    }
    if (optimized.skipsBlocks && optimized.tracedBlocks != report.trace.tracedBlocks) {
        report.trace.note(fmt::format("The costs, and the alignment of vectors, are those of a sample: {}.",
                                      tracedBlocksText(optimized)));
    }
    for (Finding finding : optimized.findings) {
        if (finding.kind == Finding::Kind::Misaligned && finding.array) {
            const std::vector<Array>& arrays = report.trace.arrays;
            const auto same = std::ranges::find(arrays, optimized.arrays[*finding.array].name, &Array::name);
            finding.array = same != arrays.end() ? std::optional<std::size_t>(same - arrays.begin()) : std::nullopt;
            finding.access = 0;
            report.trace.report(finding, [&] { return finding.message; });
        }
    }
}

std::string numberText(const Array& array, std::size_t number) {
    const ptx::Type type = array.fieldOf(number).type;
    return type.isFloat() ? fmt::format("{}", type.toDouble(array.bitsOf(number)))
                          : roundedText(type, array.bitsOf(number), 0);
}

std::string roundedText(ptx::Type type, Bits bits, int digits) {
    if (type.isFloat()) {
        return fmt::format("{:.{}g}", type.toDouble(bits), digits);
    }
    return type.isSigned() ? std::to_string(static_cast<std::int64_t>(type.extended(bits)))
                           : std::to_string(type.extended(bits));
}

std::string toString(const Finding& finding) {
    return fmt::format("{}: {}{}", findingNames[finding.kind], finding.message,
                       finding.count > 1 ? fmt::format(" (and {} more like it)", finding.count - 1) : "");
}

std::string toString(const Coverage& coverage) {
    return fmt::format("Checked: {}. Not checked: {}.", join(coverage.checked, ", "), join(coverage.notChecked, ", "));
}

std::string tracedBlocksText(const Trace& trace) {
    return (trace.skipsBlocks ? fmt::format("{} of ", trace.tracedBlocks) : "") +
           counted(trace.grid.count(), trace.wording.block());
}

std::string tracedBlocksList(const Report& report) {
    NumberSet blocks = report.trace.clusters;
    if (const std::int64_t size = report.setup.cluster.count(); size > 1) {
        blocks = {};
        for (const auto& [begin, end] : report.trace.clusters.ranges()) {
            for (std::int64_t i = begin * size; i < end * size; ++i) {
                blocks.insert(report.setup.blockOf(static_cast<std::uint32_t>(i / size), i % size));
            }
        }
    }
    std::vector<std::string> parts;
    for (const auto& [begin, end] : blocks.ranges()) {
        parts.push_back(end - begin > 1 ? fmt::format("{}-{}", begin, end - 1) : std::to_string(begin));
    }
    return join(parts, ",");
}

std::string toString(const LineCost& cost, const ptx::SourceLines& lines) {
    std::vector<std::string> merged;
    std::ranges::transform(cost.mergedLines, std::back_inserter(merged),
                           [&](std::int32_t line) { return lines.nameOf(line); });
    return fmt::format(
        "{} {}: {}, {}{}", opNames[cost.op], cost.array, counted(cost.requests, "request"),
        costText(cost.cost, cost.space == Space::Shared ? "wavefront" : "sector"),
        merged.empty() ? "" : fmt::format(" (with any that the optimizer merged from {})", join(merged, ", ")));
}

std::string toString(const Reuse& reuse) {
    const std::string each =
        reuse.reads > reuse.elementsRead
            ? fmt::format(" ({} per element)",
                          averageText(static_cast<double>(reuse.reads) / static_cast<double>(reuse.elementsRead)))
            : "";
    return fmt::format("{}{}, {}", counted(reuse.reads, "read"), each, counted(reuse.writes, "write"));
}

std::shared_ptr<const Sequence> Sequence::withCosts() const {
    const auto whole = std::make_shared<Sequence>(*this);
    if (const std::optional<PendingCosts> pending = std::exchange(whole->pendingCosts, std::nullopt)) {
        pending->addTo(whole->launches.back());
    }
    return whole;
}

bool Sequence::hasFindings() const {
    return std::ranges::any_of(launches, [](const Report& report) { return !report.trace.findings.empty(); });
}

} // namespace warplens::trace
