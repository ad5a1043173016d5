#include "gpu/verify/report.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/figure/model/inspection.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

Json ownersJson(const std::vector<Owner>& owners) {
    Json list = Json::array();
    for (const Owner& owner : owners) {
        list.push_back({owner.thread, owner.value});
    }
    return list;
}

Json differenceJson(const Difference& difference, const Figure* figure) {
    const auto& [where, claimed, measured, numbers] = difference;
    Json json;
    json["grid"] = figure != nullptr ? figure->grids.at(where.grid).name : std::to_string(where.grid);
    json["row"] = where.cell.row;
    json["col"] = where.cell.col;
    json["claimed"] = ownersJson(claimed);
    json["measured"] = ownersJson(measured);
    if (numbers) {
        const std::string kind = numbers->kind == Numbers::Kind::Byte ? "_byte" : "_product";
        json["claimed" + kind] = numbers->claimed ? Json(*numbers->claimed) : Json();
        json["measured" + kind] = numbers->measured ? Json(*numbers->measured) : Json();
    }
    return json;
}

Json verdictJson(const Verdict& verdict, const Figure* figure) {
    Json json{{"name", verdict.atom}, {"status", statusOf(verdict)}, {"renamed", Json::array()}};
    if (!verdict.evidence) {
        json["reason"] = verdict.whyNot;
        return json;
    }
    json["renamed"] = verdict.evidence->renamed;
    if (!verdict.evidence->emulation.empty()) {
        json["emulated"] = verdict.evidence->emulation;
    }
    if (const std::optional<Evidence::OfTrace>& traced = verdict.evidence->ofTrace) {
        json["mismatches"] = traced->mismatches;
        json["order_dependent"] = traced->orderDependent;
    }
    if (figure != nullptr && verdict.evidence->matches) {
        json["proves"] = caveat(*verdict.evidence);
    }
    for (const auto& [which, predicted, measured] : verdict.evidence->timings) {
        json["timings"].push_back({{"layout", which.layout},
                                   {"copy", which.copy},
                                   {"instruction", which.instruction},
                                   {"predicted", predicted},
                                   {"measured", measured}});
    }
    for (const Difference& difference : figure != nullptr ? verdict.evidence->differences : std::vector<Difference>()) {
        json["differences"].push_back(differenceJson(difference, figure));
    }
    return json;
}

std::string textOfOne(const Verdict& verdict, const Figure& figure, std::size_t maxDifferences) {
    std::string text = fmt::format("{}  {}\n", statusOf(verdict), verdict.atom);
    if (!verdict.evidence) {
        return text + "Not measured: " + printable(verdict.whyNot) + '\n';
    }
    const Evidence& evidence = *verdict.evidence;
    text += printable(summary(evidence)) + '\n';
    for (const std::string& mismatch : evidence.ofTrace.value_or(Evidence::OfTrace()).mismatches) {
        text += fmt::format("  {}\n", printable(mismatch));
    }
    const std::size_t listed = std::min(evidence.differences.size(), maxDifferences);
    for (const Difference& difference : std::span(evidence.differences).first(listed)) {
        text += fmt::format("  {}\n", describe(figure, difference));
    }
    if (listed < evidence.differences.size()) {
        text += fmt::format("  and {} more; --json lists them\n", evidence.differences.size() - listed);
    }
    return evidence.matches ? text + caveat(evidence) + '\n' : text;
}

} // namespace

std::string_view statusOf(const Verdict& verdict) {
    if (!verdict.evidence) {
        return "unsupported";
    }
    return verdict.evidence->matches ? "match" : "mismatch";
}

std::int64_t countOf(std::span<const Verdict> verdicts, std::string_view status) {
    return std::ranges::count(verdicts, status, statusOf);
}

std::string verdictCounts(std::span<const Verdict> verdicts) {
    const auto emulated = std::ranges::count_if(verdicts, [](const Verdict& verdict) {
        return statusOf(verdict) == "match" && verdict.evidence && !verdict.evidence->emulation.empty();
    });
    return fmt::format("{} match, {} differ, {} not measured{}", countOf(verdicts, "match"),
                       countOf(verdicts, "mismatch"), countOf(verdicts, "unsupported"),
                       emulated > 0 ? fmt::format("; {} of the matches are of emulated instructions", emulated) : "");
}

std::string timesLine(const Verification& verification) {
    const HostMilliseconds& times = verification.times;
    return times.size() != 4 ? ""
                             : fmt::format("On the GPU's host: compile {:.2f} ms → copy in {:.2f} ms → launch and wait "
                                           "{:.2f} ms → copy back {:.2f} ms.",
                                           times[0], times[1], times[2], times[3]);
}

std::string textReport(const Verification& verification, const Figure* figure, std::size_t maxDifferences) {
    if (figure != nullptr) {
        const std::string times = timesLine(verification);
        return textOfOne(verification.verdicts.front(), *figure, maxDifferences) + times + (times.empty() ? "" : "\n");
    }
    std::string text;
    for (const Verdict& verdict : verification.verdicts) {
        const bool isEmulated = verdict.evidence && !verdict.evidence->emulation.empty();
        text += fmt::format("{:12}{}{}{}\n", statusOf(verdict), verdict.atom,
                            verdict.evidence ? "" : ": not measured, since " + printable(verdict.whyNot),
                            isEmulated ? ": emulated by ptxas on this GPU" : "");
    }
    return text + fmt::format("{} on {}: {}\n", toString(verification.source), printable(verification.recording.device),
                              verdictCounts(verification.verdicts));
}

std::string jsonReport(const Verification& verification, const Figure* figure) {
    Json json;
    json["device"] = verification.recording.device;
    json["source"] = verification.source == Evidence::Source::MeasuredNow ? "measured" : "recorded";
    if (verification.recording.device.empty()) {
        json["source"] = "none";
    }
    json["results"] = Json::array();
    for (const Verdict& verdict : verification.verdicts) {
        json["results"].push_back(verdictJson(verdict, figure));
    }
    return dumped(json) + '\n';
}

} // namespace warplens
