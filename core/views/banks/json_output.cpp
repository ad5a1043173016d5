#include "core/base/json.hpp"
#include "core/views/banks/output.hpp"
#include "core/views/banks/wording.hpp"

#include <cmath>

namespace warplens {
namespace {

Json accessJson(const WarpAccess& access, const Timing* timing) {
    const Schedule schedule = scheduleOf(access);
    Json json{{"wavefronts", schedule.cost().actual}, {"ideal", schedule.cost().ideal}};
    if (timing != nullptr) {
        json["measured"] = std::round(100 * timing->measured) / 100;
    }
    json["ways"] = schedule.ways();
    json["collisions"] = Json::array();
    for (const auto& [phase, banks, lanes, words] : collisionsOf(access)) {
        json["collisions"].push_back({{"phase", phase}, {"lanes", lanes}, {"banks", banks}, {"words", words}});
    }
    return json;
}

Json banksJson(const MemoryReport& report, std::size_t layout, std::size_t copy, const Evidence* evidence) {
    const CostSummary& costs = report.costsOf(layout, copy);
    const InstructionRef worst{layout, copy, costs.worstInstruction};
    const WarpAccess access = report.accessOf(worst);
    const std::size_t perWarp = report.trafficOf(layout, copy).instructionsPerWarp();
    Json json = accessJson(access, timingOf(evidence, worst));
    json["worst"] = {{"warp", worst.instruction / perWarp},
                     {"instruction", worst.instruction % perWarp},
                     {"addresses", access.addresses}};
    json["total"] = {{"wavefronts", costs.total.actual}, {"ideal", costs.total.ideal}};
    return json;
}

/// The wavefronts of every instruction, by warp and then by instruction.
Json everyInstruction(const MemoryReport& report, const Traffic& traffic) {
    const Offsets offsets = report.offsetsOf(0, traffic.region());
    std::vector<std::vector<std::int64_t>> wavefronts(traffic.warps());
    for (std::size_t instruction = 0; instruction < traffic.instructions(); ++instruction) {
        wavefronts[instruction / traffic.instructionsPerWarp()].push_back(
            costOf(traffic.accessOf(instruction, offsets)).actual);
    }
    return wavefronts;
}

Json vectorJson(const WidestVector& widest) {
    Json json{{"values", widest.values}, {"bits", widest.bits}};
    if (!widest.limit.empty()) {
        json["limit"] = widest.limit;
    }
    if (widest.stride) {
        json["stride"] = *widest.stride;
    }
    return json;
}

Json copyJson(const MemoryReport& report, std::size_t index, const Evidence* evidence) {
    const CopyReport& copy = report.copies[index];
    Json json{{"name", copy.name}, {"op", copy.instruction}};
    if (const std::optional<AccessPattern>& pattern = copy.shared) {
        json["role"] = copy.isWriter ? "write" : "read";
        json.update(banksJson(report, 0, index, evidence));
        json["widest_vector"] = vectorJson(pattern->widest);
        json["instructions"] = everyInstruction(report, pattern->traffic);
    }
    if (const std::optional<AccessPattern>& pattern = copy.global) {
        Json& global = json["global"] = {{"fits", pattern->fits()}};
        if (pattern->fits()) {
            global["sectors"] = pattern->costs.worst.actual;
            global["ideal"] = pattern->costs.worst.ideal;
        }
        global["widest_vector"] = vectorJson(pattern->widest);
    }
    return json;
}

void addEvidence(Json& json, const Evidence* evidence) {
    if (evidence != nullptr) {
        json["device"] = evidence->device;
        json["status"] = evidence->matches ? "match" : "mismatch";
        json["timed"] = evidence->timings.size();
    }
}

} // namespace

std::string jsonOf(const WarpAccess& access, const Evidence* evidence) {
    Json json = accessJson(access, timingOf(evidence, {}));
    addEvidence(json, evidence);
    return dumped(json) + '\n';
}

std::string jsonOf(const MemoryReport& report, const Evidence* evidence) {
    Json json{{"copies", Json::array()}, {"fixes", Json::array()}};
    for (std::size_t copy = 0; copy < report.copies.size(); ++copy) {
        json["copies"].push_back(copyJson(report, copy, evidence));
    }
    for (std::size_t layout = 1; layout < report.layouts(); ++layout) {
        const Fix& fix = *report.fix(layout);
        Json entry{{"smem", report.textOf(layout)},
                   {"extra_bytes", fix.extraBytes},
                   {"change", fix.change},
                   {"conflict_free", fix.isConflictFree()}};
        for (const Spelling& spelling : report.spellingsOf(layout)) {
            entry[std::string(spelling.key)] = spelling.text;
        }
        for (std::size_t copy = 0; copy < report.copies.size(); ++copy) {
            entry["copies"].push_back(banksJson(report, layout, copy, evidence));
        }
        json["fixes"].push_back(std::move(entry));
    }
    if (report.search && !report.search->obstacle.empty()) {
        json["obstacle"] = report.search->obstacle;
    }
    if (const std::string coverage = coverageOf(report); !coverage.empty()) {
        json["not_checked"] = coverage;
    }
    json["warnings"] = describeEach(report.warnings);
    addEvidence(json, evidence);
    return dumped(json) + '\n';
}

} // namespace warplens
