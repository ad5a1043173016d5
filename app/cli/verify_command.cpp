#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/platform/files/standard_output.hpp"
#include "app/platform/process/warm_worker.hpp"
#include "gpu/verify/plan.hpp"
#include "gpu/verify/report.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <iostream>

namespace warplens {
namespace {

constexpr std::size_t maxDifferencesListed = 16;

/// On a terminal one line counts up. A log gets a line for each tenth.
Progress progressOver(std::size_t total) {
    return [total, done = std::size_t{0}, isTerminal = isatty(STDERR_FILENO) != 0](const Verdict&) mutable {
        ++done;
        if (isTerminal) {
            showProgress(done < total ? fmt::format("{} of {} atoms", done, total) : "");
        } else if (10 * done / total != 10 * (done - 1) / total) {
            std::cerr << fmt::format("{} of {} atoms\n", done, total);
        }
    };
}

Verification judgeClaims(const Invocation& invocation, std::span<const Claim> claims) {
    if (invocation.arguments.recorded) {
        return verifyByRecordings(claims, builtInRecordings());
    }
    return WarmWorker().verify(claims, invocation.workerOptions(), {},
                               claims.size() > 1 ? progressOver(claims.size()) : Progress());
}

} // namespace

Evidence evidenceFor(const Invocation& invocation, const Claim& claim) {
    if (!claim.canRun()) {
        throw GpuError(claim.whyNot);
    }
    Verdict verdict = judgeClaims(invocation, {&claim, 1}).verdicts.front();
    if (!verdict.evidence) {
        throw GpuError(verdict.whyNot);
    }
    return std::move(*verdict.evidence);
}

ExitCode runVerify(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    Verification verification;
    std::shared_ptr<const Figure> figure;
    if (arguments.all) {
        verification = judgeClaims(invocation, allClaims(invocation.catalogue));
    } else if (arguments.input) {
        const Result result = invocation.draw(invocation.recipe());
        figure = result.figure;
        invocation.warn(figure->warnings);
        const Claim claim = claimOf(result, invocation.tools());
        verification = judgeClaims(invocation, {&claim, 1});
    } else {
        throw InputError("verify needs an INPUT or --all");
    }
    std::cout << (arguments.json ? jsonReport(verification, figure.get())
                                 : textReport(verification, figure.get(), maxDifferencesListed));
    if (!arguments.record.empty() && verification.recording.entries.empty()) {
        std::cerr << fmt::format("note: there is no measurement to record, so '{}' was left alone\n", arguments.record);
    } else if (!arguments.record.empty()) {
        Invocation::writeResult(arguments.record, recordingToJson(verification.recording));
    }
    if (countOf(verification.verdicts, "mismatch") > 0) {
        return ExitCode::CheckFailed;
    }
    return countOf(verification.verdicts, "match") > 0 ? ExitCode::Done : ExitCode::Missing;
}

} // namespace warplens
