#include "core/kernel/trace/report.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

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

} // namespace

std::vector<LineCost> costsOf(const Trace& trace) {
    std::map<std::tuple<std::int32_t, std::uint8_t, Op>, LineCost> byLine;
    for (const Access& access : trace.accesses) {
        const Array& array = trace.arrays[access.array];
        const bool isShared = array.space == Space::Shared;
        if (access.isWarpWide || array.space == Space::Constant ||
            (isShared && (access.op == Op::Atomic || access.bytes > nvidia.maxVectorBytes))) {
            continue;
        }
        WarpAccess lanes{{access.op != Op::Read, access.bytes, access.matrices}};
        lanes.addresses.fill(inactive);
        trace.forEachLaneOf(access, [&](std::uint32_t thread, std::uint32_t offset) {
            lanes.addresses[thread % warpSize] = array.sharedOffset + offset;
        });
        const Cost one = isShared ? costOf(lanes) : sectorsOf(lanes);
        LineCost& sum = byLine[{access.line, access.array, access.op}];
        if (sum.requests == 0) {
            sum = {access.line, array.name, array.space, access.op};
        }
        if (++sum.requests == 1 || one.excess() > sum.worst.cost.excess()) {
            sum.worst = {lanes, one, access.block, access.warp, array.sharedOffset};
        }
        sum.cost = {sum.cost.actual + one.actual, sum.cost.ideal + one.ideal};
    }
    std::vector<LineCost> costs(byLine.size());
    std::ranges::transform(byLine, costs.begin(), [](const auto& entry) { return entry.second; });
    return costs;
}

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

Coverage coverageOf(const Trace& trace) {
    Coverage coverage{{"races", "barriers", "bounds", "alignment", "undefined values"},
                      {"other inputs", "other launch sizes", "whether the results are right"}};
    if (std::ranges::count(trace.accesses, Op::Atomic, &Access::op) > 0) {
        coverage.notChecked.insert(coverage.notChecked.end() - 1, "every order of the atomics");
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
    report.costs = costsOf(optimized);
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

std::vector<Reuse> reuseOf(const Trace& trace) {
    std::vector<Reuse> all(trace.arrays.size());
    /// For each element, whether it was read. In shared memory, it is the last block that read it, plus 1.
    std::vector<std::vector<std::uint32_t>> readers(trace.arrays.size());
    for (const Access& access : trace.accesses) {
        const Array& array = trace.arrays[access.array];
        Reuse& reuse = all[access.array];
        std::vector<std::uint32_t>& lastReader = readers[access.array];
        lastReader.resize(array.elements() + 1);
        const std::uint32_t reader = array.space == Space::Shared ? access.block + 1 : 1;
        trace.forEachLaneOf(access, [&](std::uint32_t, std::uint32_t offset) {
            const auto [first, last] = elementsAt(array, access, offset);
            (access.op == Op::Read ? reuse.reads : reuse.writes) += last - first + 1;
            for (std::int64_t element = first; access.op == Op::Read && element <= last; ++element) {
                reuse.elementsRead += std::exchange(lastReader[element], reader) != reader ? 1 : 0;
            }
        });
    }
    return all;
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

std::string toString(const LineCost& cost) {
    return fmt::format("{} {}: {}, {}", opNames[cost.op], cost.array, counted(cost.requests, "request"),
                       costText(cost.cost, cost.space == Space::Shared ? "wavefront" : "sector"));
}

std::string toString(const Reuse& reuse) {
    const std::string each =
        reuse.reads > reuse.elementsRead
            ? fmt::format(" ({} per element)",
                          averageText(static_cast<double>(reuse.reads) / static_cast<double>(reuse.elementsRead)))
            : "";
    return fmt::format("{}{}, {}", counted(reuse.reads, "read"), each, counted(reuse.writes, "write"));
}

bool Sequence::hasFindings() const {
    return std::ranges::any_of(launches, [](const Report& report) { return !report.trace.findings.empty(); });
}

} // namespace warplens::trace
