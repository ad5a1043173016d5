#include "core/base/json.hpp"
#include "core/kernel/replay/graph.hpp"
#include "core/views/trace/finding_json.hpp"
#include "core/views/trace/reports.hpp"

#include <fmt/core.h>

#include <cmath>
#include <ostream>

namespace warplens::trace {
namespace {

Json takenJson(const TakenLaunch& taken) {
    const auto optionsOf = [](const std::vector<TakenLaunch::Option>& options) {
        Json words = Json::array();
        for (const auto& [flag, value] : options) {
            words.insert(words.end(), {flag, value});
        }
        return words;
    };
    return {{"from_source", optionsOf(taken.fromSource)}, {"guessed", optionsOf(taken.guessed)}};
}

Json blocksJson(const Report& report) {
    const Trace& trace = report.trace;
    Json json{{"traced", trace.tracedBlocks}, {"of", trace.grid.count()}};
    if (trace.skipsBlocks) {
        json["list"] = tracedBlocksList(report);
    }
    return json;
}

Json headOf(const Report& report, const std::string& file) {
    const Trace& trace = report.trace;
    const Coverage coverage = coverageOf(report);
    Json json{{"kernel", report.kernel},     {"complete", trace.isComplete},
              {"findings", Json::array()},   {"unlisted_findings", trace.unlistedFindings.size()},
              {"checked", coverage.checked}, {"not_checked", coverage.notChecked},
              {"notes", trace.notes},        {"arrays", Json::array()},
              {"costs", Json::array()}};
    json["blocks"] = blocksJson(report);
    json.update({{"code", codeFormNames[report.code]}, {"grid", trace.grid.sides}, {"block", trace.block.sides}});
    if (!report.taken.fromSource.empty() || !report.taken.guessed.empty()) {
        json["taken"] = takenJson(report.taken);
    }
    for (const Finding& finding : trace.findings) {
        json["findings"].push_back(findingJson(report, finding, file));
    }
    const std::vector<Reuse>& reuse = report.trace.reuse;
    for (std::size_t i = 0; i < reuse.size(); ++i) {
        if (const Array& array = trace.arrays[i]; !array.isInternal) {
            json["arrays"].push_back({{"name", array.name},
                                      {"memory", Wording().of(array.space)},
                                      {"type", array.type.spelling},
                                      {"shape", array.type.shape},
                                      {"reads", reuse[i].reads},
                                      {"writes", reuse[i].writes},
                                      {"elements_read", reuse[i].elementsRead}});
        }
    }
    for (const auto& [line, array, space, op, requests, cost, worst, index, mergedLines] : report.costs) {
        json["costs"].push_back({{"file", fileJson(report, line, file)},
                                 {"line", trace.lines.placeOf(line).line},
                                 {"array", array},
                                 {"op", opNames[op]},
                                 {"requests", requests},
                                 {space == Space::Shared ? "wavefronts" : "sectors", cost.actual},
                                 {"ideal", cost.ideal}});
        for (const std::int32_t merged : mergedLines) {
            json["costs"].back()["merged"].push_back(
                {{"file", fileJson(report, merged, file)}, {"line", trace.lines.placeOf(merged).line}});
        }
    }
    for (const Declared& use : report.declared) {
        json["captures"].push_back({{"name", use.name},
                                    {"buffer", use.buffer},
                                    {"declared", toString(use)},
                                    {"done", usageOf(report, use.name)}});
    }
    if (!trace.printed.empty()) {
        json["printed"] = trace.printed;
    }
    return json;
}

/// The head of the only launch. Of several, all findings and then each one's head.
Json headOf(const Sequence& sequence, const std::string& file) {
    if (sequence.plan.launches.size() == 1) {
        return headOf(sequence.launches.front(), file);
    }
    Json json{{"complete", sequence.launches.back().trace.isComplete},
              {"findings", Json::array()},
              {"unlisted_findings", 0},
              {"launches", Json::array()}};
    json["blocks"] = {{"traced", 0}, {"of", 0}};
    for (const Report& report : sequence.launches) {
        const Json head = headOf(report, file);
        for (const char* const count : {"traced", "of"}) {
            json["blocks"][count] =
                json["blocks"][count].get<std::int64_t>() + head["blocks"][count].get<std::int64_t>();
        }
        json["unlisted_findings"] = json["unlisted_findings"].get<std::size_t>() + report.trace.unlistedFindings.size();
        for (Json finding : head["findings"]) {
            finding["launch"] = json["launches"].size();
            json["findings"].push_back(std::move(finding));
        }
        json["launches"].push_back(head);
    }
    return json;
}

Json graphJson(const Graph& graph) {
    Json json{{"edges", Json::array()}, {"copies", Json::array()}};
    for (const auto& [from, to, buffer, why] : graph.edges) {
        json["edges"].push_back({{"from", from}, {"to", to}, {"buffer", buffer}, {"why", why}});
    }
    for (const auto& [buffer, launch, isToDevice, isSaved] : graph.copies) {
        json["copies"].push_back(
            {{"buffer", buffer}, {"launch", launch}, {"to", isToDevice ? "device" : "host"}, {"saved", isSaved}});
    }
    return json;
}

/// Of a buffer past the limit it lists only the start, since the whole could take hours.
void writeBuffer(std::ostream& out, const Array& array) {
    constexpr std::int64_t maxBytes = std::int64_t{64} << 20;
    constexpr std::size_t numbersOfStart = 1024;
    constexpr std::size_t bytesAtOnce = std::size_t{1} << 16;
    const bool isCut = array.bytes > maxBytes;
    std::string text = fmt::format(R"({{"name":{},{}"values":[)", dumped(array.buffer),
                                   isCut ? fmt::format(R"("length":{},)", array.numbers()) : "");
    // Most buffers hold the same few numbers again and again.
    std::array<std::tuple<Bits, const ptx::Field*, std::string>, 251> recent;
    for (std::size_t i = 0, count = isCut ? std::min(numbersOfStart, array.numbers()) : array.numbers(); i < count;
         ++i) {
        text += i > 0 ? "," : "";
        if (!array.isKnown(i)) {
            text += "null";
        } else {
            const Bits bits = array.bitsOf(i);
            auto& [known, field, written] = recent[bits % recent.size()];
            if (std::exchange(known, bits) != bits || field != &array.fieldOf(i)) {
                field = &array.fieldOf(i);
                written = std::isfinite(field->type.toDouble(bits)) ? numberText(array, i) : "null";
            }
            text += written;
        }
        if (text.size() > bytesAtOnce) {
            out << text;
            text.clear();
        }
    }
    out << text << "]}";
}

/// `launch` is empty or a member.
void writeAccesses(std::ostream& out, const Report& report, const std::string& file, const std::string& launch,
                   std::string_view& separator) {
    const Trace& trace = report.trace;
    const auto triple = [](const std::array<std::int64_t, 3>& place) {
        return fmt::format("[{},{},{}]", place[0], place[1], place[2]);
    };
    for (const Access& access : trace.accesses) {
        const Array& array = trace.arrays[access.array];
        const std::string block = triple(trace.grid.placeOf(access.block));
        const std::string rest =
            launch + fmt::format(R"("file":{},"line":{},"op":"{}","array":{},"barriers":{}{})",
                                 dumped(fileJson(report, access.line, file)), trace.lines.placeOf(access.line).line,
                                 opNames[access.op], dumped(array.name), access.barriers,
                                 access.isWarpWide ? R"(,"whole_warp":true)" : "");
        trace.forEachLaneOf(access, [&](std::uint32_t thread, std::int64_t offset) {
            const auto [first, last] = elementsAt(array, access, offset);
            for (std::int64_t index = first; index <= last; ++index) {
                out << std::exchange(separator, ",")
                    << fmt::format(
                           R"({{"block":{},"thread":{},{},"index":{}}})", block,
                           triple(trace.block.placeOf(access.isWarpWide ? thread / warpSize * warpSize : thread)), rest,
                           index);
            }
        });
    }
}

} // namespace

void writeJson(std::ostream& out, const Sequence& sequence, const std::optional<Checked>& checked,
               const ReportOptions& options) {
    Json head = headOf(sequence, options.file);
    if (sequence.launches.front().trace.wording.syclRank > 0) {
        head["graph"] = graphJson(graphOf(sequence));
    }
    if (checked) {
        head["verify"] = checkedJson(*checked);
    }
    // The rest may be too large to build in memory.
    out << opened(head) << R"(,"buffers":[)";
    for (std::string_view separator; const Array& array : sequence.memory) {
        if (array.symbol.empty()) {
            out << std::exchange(separator, ",");
            writeBuffer(out, array);
        }
    }
    out << (options.listsAccesses ? R"(],"accesses":[)" : "");
    std::string_view separator;
    for (std::size_t i = 0; options.listsAccesses && i < sequence.launches.size(); ++i) {
        writeAccesses(out, sequence.launches[i], options.file,
                      sequence.plan.launches.size() > 1 ? fmt::format(R"("launch":{},)", i) : "", separator);
    }
    out << "]}\n";
}

} // namespace warplens::trace
