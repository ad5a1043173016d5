#include "core/views/trace/finding_json.hpp"

namespace warplens::trace {

Json fileJson(const Report& report, std::int32_t line, const std::string& input) {
    const std::size_t file = report.trace.lines.placeOf(line).file;
    if (file == 0) {
        return line > 0 ? Json(input) : Json();
    }
    const std::string& name = report.trace.lines.files()[file].name;
    const bool isAsNamed = report.code == CodeForm::Given || name.starts_with('/');
    return isAsNamed ? name : normalPath(input.substr(0, input.rfind('/') + 1) + name);
}

Json findingJson(const Report& report, const Finding& finding, const std::string& file) {
    const Trace& trace = report.trace;
    const auto placeOf = [&](ThreadId id) {
        return Json{{"block", trace.grid.placeOf(id.block)}, {"thread", trace.block.placeOf(id.thread)}};
    };
    Json json{{"kind", findingNames[finding.kind]},
              {"file", fileJson(report, finding.line, file)},
              {"line", trace.lines.placeOf(finding.line).line},
              {"message", finding.message},
              {"count", finding.count}};
    json.update(placeOf(finding.thread));
    if (finding.array) {
        json["array"] = trace.arrays[*finding.array].name;
        json["index"] = finding.index;
    }
    if (finding.other) {
        json["other"] = placeOf(*finding.other);
        json["other"]["file"] = fileJson(report, finding.otherLine, file);
        json["other"]["line"] = finding.otherLine > 0 ? Json(trace.lines.placeOf(finding.otherLine).line) : Json();
    }
    return json;
}

Json checkedJson(const Checked& checked) {
    if (!checked.evidence || !checked.evidence->ofTrace) {
        return {{"status", "unsupported"}, {"reason", checked.whyNot}};
    }
    const Evidence::OfTrace& compared = *checked.evidence->ofTrace;
    const char* const ofMatch = compared.orderDependent.empty() ? "match" : "order-dependent";
    return {{"status", checked.evidence->matches ? ofMatch : "mismatch"},
            {"device", checked.evidence->device},
            {"addresses", compared.accesses},
            {"values", compared.numbers},
            {"mismatches", compared.mismatches},
            {"order_dependent", compared.orderDependent}};
}

} // namespace warplens::trace
