#include "core/trace/report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <ostream>

namespace warplens::trace {
namespace {

using Json = nlohmann::ordered_json;

std::string dumped(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json findingJson(const Trace& trace, const Finding& finding) {
    const auto placeOf = [&](ThreadId id) {
        return Json{{"block", trace.grid.placeOf(id.block)}, {"thread", trace.block.placeOf(id.thread)}};
    };
    Json json{{"kind", findingNames[finding.kind]},
              {"line", finding.line},
              {"message", finding.message},
              {"count", finding.count}};
    json.update(placeOf(finding.thread));
    if (finding.array) {
        json["array"] = trace.arrays[*finding.array].name;
        json["index"] = finding.index;
    }
    if (finding.other) {
        json["other"] = placeOf(*finding.other);
        json["other"]["line"] = finding.otherLine > 0 ? Json(finding.otherLine) : Json();
    }
    return json;
}

Json headOf(const Report& report) {
    const Trace& trace = report.trace;
    Json json{{"kernel", report.kernel}, {"complete", trace.isComplete}, {"findings", Json::array()},
              {"notes", trace.notes},    {"arrays", Json::array()},      {"costs", Json::array()}};
    for (const Finding& finding : trace.findings) {
        json["findings"].push_back(findingJson(trace, finding));
    }
    const std::vector<Reuse> reuse = reuseOf(trace);
    for (std::size_t i = 0; i < reuse.size(); ++i) {
        if (const Array& array = trace.arrays[i]; !array.isInternal) {
            json["arrays"].push_back({{"name", array.name},
                                      {"memory", spaceName(array.space)},
                                      {"type", array.type.spelling},
                                      {"shape", array.type.shape},
                                      {"reads", reuse[i].reads},
                                      {"writes", reuse[i].writes},
                                      {"elements_read", reuse[i].elementsRead}});
        }
    }
    for (const auto& [line, array, space, op, requests, cost] : report.costs) {
        json["costs"].push_back({{"line", line},
                                 {"array", array},
                                 {"op", opNames[op]},
                                 {"requests", requests},
                                 {space == Space::Shared ? "wavefronts" : "sectors", cost.actual},
                                 {"ideal", cost.ideal}});
    }
    return json;
}

void writeBuffer(std::ostream& out, const Array& array) {
    out << R"({"name":)" << dumped(array.name) << R"(,"values":[)";
    for (std::size_t i = 0; i < array.numbers(); ++i) {
        out << (i > 0 ? "," : "")
            << (std::isfinite(array.fieldOf(i).type.toDouble(array.bitsOf(i))) ? numberText(array, i) : "null");
    }
    out << "]}";
}

void writeAccesses(std::ostream& out, const Trace& trace) {
    const auto triple = [](const std::array<std::int64_t, 3>& place) {
        return fmt::format("[{},{},{}]", place[0], place[1], place[2]);
    };
    std::string_view separator;
    for (const Access& access : trace.accesses) {
        const Array& array = trace.arrays[access.array];
        const std::string block = triple(trace.grid.placeOf(access.block));
        const std::string rest =
            fmt::format(R"("line":{},"op":"{}","array":{},"barriers":{}{})", access.line, opNames[access.op],
                        dumped(array.name), access.barriers, access.isWarpWide ? R"(,"whole_warp":true)" : "");
        trace.forEachLaneOf(access, [&](std::uint32_t thread, std::uint32_t offset) {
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

void writeJson(std::ostream& out, const Report& report, bool listsAccesses) {
    // The rest may be too large to build in memory.
    const std::string head = dumped(headOf(report));
    out << std::string_view(head).substr(0, head.size() - 1) << R"(,"buffers":[)";
    for (const Array& array : report.trace.arrays) {
        if (array.symbol.empty()) {
            out << (&array == report.trace.arrays.data() ? "" : ",");
            writeBuffer(out, array);
        }
    }
    if (listsAccesses) {
        out << R"(],"accesses":[)";
        writeAccesses(out, report.trace);
    }
    out << "]}\n";
}

} // namespace warplens::trace
