#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/files/files.hpp"
#include "app/process/warm_worker.hpp"
#include "gpu/verify/report.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <iostream>

namespace warplens {
namespace {

constexpr std::size_t mostDifferencesListed = 16;

/// On a terminal one line counts up. A log gets a line for each tenth.
Progress progressOver(std::size_t total) {
    return [total, done = std::size_t{0}, isTerminal = isatty(STDERR_FILENO) != 0](const Verdict&) mutable {
        ++done;
        if (isTerminal) {
            std::cerr << (done < total ? fmt::format("\r{} of {} atoms", done, total) : "\r\033[K");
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

Verification judgeSubject(const Invocation& invocation, const Value& subject) {
    const Recipe& recipe = invocation.recipe();
    const Route route = evaluateRoute(recipe.route, recipe.source, recipe.options, invocation.catalogue);
    const Claim claim = claimOf(subject, recipe.atom, invocation.catalogue, route);
    return judgeClaims(invocation, {&claim, 1});
}

ExitCode runVerify(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    Verification verification;
    std::unique_ptr<const Figure> figure;
    if (arguments.all) {
        verification = judgeClaims(invocation, allClaims(invocation.catalogue));
    } else if (arguments.input) {
        const Evaluation evaluation = invocation.evaluateInput();
        figure = std::make_unique<const Figure>(invocation.figureOf(evaluation, invocation.recipe()));
        invocation.warn(figure->warnings);
        verification = judgeSubject(invocation, evaluation.subject);
    } else {
        throw InputError("verify needs an INPUT or --all");
    }
    std::cout << (arguments.json ? jsonReport(verification, figure.get())
                                 : textReport(verification, figure.get(), mostDifferencesListed));
    if (!arguments.record.empty()) {
        writeFile(arguments.record, recordingToJson(verification.recording));
    }
    if (countOf(verification.verdicts, "mismatch") > 0) {
        return ExitCode::CheckFailed;
    }
    return countOf(verification.verdicts, "match") > 0 ? ExitCode::Done : ExitCode::Missing;
}

} // namespace warplens
