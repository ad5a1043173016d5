#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/files/files.hpp"
#include "core/base/text.hpp"
#include "core/figure/inspection.hpp"
#include "gpu/probes/verification.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>

namespace warplens {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t mostDifferencesListed = 16;

std::string_view statusOf(const Verdict& verdict) {
    if (!verdict.evidence) {
        return "unsupported";
    }
    return verdict.evidence->matches ? "match" : "mismatch";
}

std::ptrdiff_t countOf(std::span<const Verdict> verdicts, std::string_view status) {
    return std::ranges::count(verdicts, status, statusOf);
}

Json ownersJson(const std::vector<Owner>& owners) {
    Json list = Json::array();
    for (const Owner& owner : owners) {
        list.push_back({owner.thread, owner.value});
    }
    return list;
}

Json verdictJson(const Verdict& verdict) {
    Json json{{"name", verdict.atom}, {"status", statusOf(verdict)}, {"renamed", Json::array()}};
    if (!verdict.evidence) {
        json["reason"] = verdict.whyNot;
        return json;
    }
    json["renamed"] = verdict.evidence->renamed;
    for (const auto& [where, claimed, measured] : verdict.evidence->differences) {
        json["differences"].push_back({{"grid", toString(mmaOperands[where.grid])},
                                       {"row", where.cell.row},
                                       {"col", where.cell.col},
                                       {"claimed", ownersJson(claimed)},
                                       {"measured", ownersJson(measured)}});
    }
    return json;
}

void printJson(const Verification& verification, bool isRecorded) {
    Json json{{"device", verification.recording.device},
              {"source", isRecorded ? "recorded" : "measured"},
              {"results", Json::array()}};
    for (const Verdict& verdict : verification.verdicts) {
        json["results"].push_back(verdictJson(verdict));
    }
    std::cout << json.dump() << '\n';
}

void printAll(const Verification& verification, bool isRecorded) {
    const std::vector<Verdict>& verdicts = verification.verdicts;
    for (const Verdict& verdict : verdicts) {
        std::cout << fmt::format("{:12}{}{}\n", statusOf(verdict), verdict.atom,
                                 verdict.evidence ? "" : ": " + printable(verdict.whyNot));
    }
    std::cout << fmt::format("{} on {}: {} match, {} differ, {} not measured\n",
                             isRecorded ? "Recorded earlier" : "Measured now", printable(verification.recording.device),
                             countOf(verdicts, "match"), countOf(verdicts, "mismatch"),
                             countOf(verdicts, "unsupported"));
}

void printOne(const Verdict& verdict, const Figure& figure) {
    std::cout << statusOf(verdict) << "  " << verdict.atom << '\n';
    if (!verdict.evidence) {
        std::cout << "Not measured: " << printable(verdict.whyNot) << '\n';
        return;
    }
    const Evidence& evidence = *verdict.evidence;
    std::cout << printable(summary(evidence)) << '\n';
    const std::size_t listed = std::min(evidence.differences.size(), mostDifferencesListed);
    for (const Difference& difference : std::span(evidence.differences).first(listed)) {
        std::cout << "  " << describe(figure, difference) << '\n';
    }
    if (listed < evidence.differences.size()) {
        std::cout << fmt::format("  and {} more; --json lists them all\n", evidence.differences.size() - listed);
    }
    if (evidence.matches) {
        std::cout << caveat(evidence) << '\n';
    }
}

Verification judgeClaims(const Invocation& invocation, std::span<const Claim> claims) {
    if (invocation.arguments.recorded) {
        return verifyByRecordings(claims, builtInRecordings());
    }
    WorkerProcess worker(invocation.workerOptions());
    return verifyOnGpu(claims, worker);
}

} // namespace

Verification judgeSubject(const Invocation& invocation, const Value& subject) {
    try {
        const Claim claim = claimOf(subject, invocation.recipe().atom, invocation.catalogue);
        return judgeClaims(invocation, {&claim, 1});
    } catch (const NoProbe& error) {
        return {{}, {{error.atom(), std::nullopt, error.what()}}};
    }
}

ExitCode runVerify(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    Verification verification;
    std::optional<Figure> figure;
    if (arguments.all) {
        verification = judgeClaims(invocation, allClaims(invocation.catalogue));
    } else if (arguments.input) {
        const Evaluation evaluation = invocation.evaluateInput();
        figure = invocation.figureOf(evaluation, invocation.recipe());
        invocation.warn(figure->warnings);
        verification = judgeSubject(invocation, evaluation.subject);
    } else {
        throw InputError("verify needs an INPUT or --all");
    }

    const std::vector<Verdict>& verdicts = verification.verdicts;
    if (arguments.json) {
        printJson(verification, arguments.recorded);
    } else if (figure) {
        printOne(verdicts.front(), *figure);
    } else {
        printAll(verification, arguments.recorded);
    }
    if (!arguments.record.empty()) {
        writeFile(arguments.record, toJson(verification.recording));
    }
    if (countOf(verdicts, "mismatch") > 0) {
        return ExitCode::CheckFailed;
    }
    return countOf(verdicts, "match") > 0 ? ExitCode::Done : ExitCode::Missing;
}

} // namespace warplens
