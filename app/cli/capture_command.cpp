#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/platform/files/standard_output.hpp"
#include "app/platform/process/capture_program.hpp"
#include "core/base/text.hpp"
#include "core/document/document.hpp"
#include "core/views/trace/capture_report.hpp"
#include "gpu/verify/claim.hpp"
#include "gpu/verify/plan.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <filesystem>
#include <iostream>

namespace warplens {
namespace {

trace::CaptureRequest captureRequestOf(const Arguments& arguments) {
    trace::CaptureRequest request{.definitions = arguments.evaluation.definitions,
                                  .arguments = arguments.programArguments};
    const auto absolute = [](const std::string& path) { return std::filesystem::absolute(path).string(); };
    std::ranges::transform(arguments.words, std::back_inserter(request.files), absolute);
    std::ranges::transform(arguments.includeFolders, std::back_inserter(request.includeFolders), absolute);
    request.maxQuietSeconds = arguments.timeoutSeconds.value_or(request.maxQuietSeconds);
    return request;
}

void saveLaunch(const trace::Capture& capture, const Arguments& arguments) {
    const std::optional<std::size_t> asked =
        arguments.launchNumber ? *arguments.launchNumber - 1 : capture.launchOfInterest();
    if (!asked || *asked >= capture.launches.size()) {
        throw InputError(
            fmt::format("there is no such launch to save, since the program made {}", capture.launches.size()));
    }
    const trace::TracedLaunch& launch = capture.launches[capture.launches[*asked].repeats.value_or(*asked)];
    if (!launch.launch) {
        throw InputError(fmt::format("launch {} was not kept", *asked + 1),
                         "the first 256 that start are kept, and any with a finding");
    }
    Invocation::writeResult(arguments.output, toJson(Document{recipeOf(launch)}));
}

/// Measures each launch that was kept.
ExitCode verifyLaunches(const Invocation& invocation, const trace::Capture& capture,
                        std::map<std::size_t, trace::Checked>& checked) {
    ExitCode code = ExitCode::Done;
    for (std::size_t i = 0; i < capture.launches.size() && code != ExitCode::Missing; ++i) {
        if (!capture.launches[i].launch) {
            continue;
        }
        const Claim claim = claimOf(invocation.analyse(recipeOf(capture.launches[i])), invocation.tools());
        try {
            const Evidence evidence = evidenceFor(invocation, claim);
            code = evidence.matches ? code : ExitCode::CheckFailed;
            checked[i] = {evidence};
        } catch (const ToolError& error) {
            code = claim.canRun() ? ExitCode::Missing : code;
            checked[i] = {std::nullopt, error.what()};
            std::cerr << "error: not measured: " << printable(error.what()) << '\n';
        }
    }
    return code;
}

} // namespace

ExitCode runCapture(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    std::string shown;
    const CaptureProgress progress = [&, isTerminal = isatty(STDERR_FILENO) != 0](const std::string& activity,
                                                                                  std::optional<double> share) {
        const std::string text = activity + (share ? fmt::format(", {:.0f}%", 100 * *share) : "");
        if (isTerminal && std::exchange(shown, text) != text) {
            showProgress(text);
        }
    };
    std::optional<trace::Capture> captured;
    try {
        captured = captureProgram(captureRequestOf(arguments), invocation.catalogue, progress);
    } catch (...) {
        progress("", std::nullopt);
        throw;
    }
    progress("", std::nullopt);
    const trace::Capture& capture = *captured;
    std::map<std::size_t, trace::Checked> checked;
    const ExitCode verified = arguments.verify ? verifyLaunches(invocation, capture, checked) : ExitCode::Done;
    arguments.json ? writeJson(std::cout, capture, checked, arguments.words.front())
                   : writeText(std::cout, capture, checked);
    if (!arguments.output.empty()) {
        saveLaunch(capture, arguments);
    }
    if (verified == ExitCode::Done && capture.hasFindings()) {
        return ExitCode::CheckFailed;
    }
    if (verified == ExitCode::Done && !capture.exitCode) {
        throw InputError("the program did not finish: " + capture.ending);
    }
    return verified;
}

} // namespace warplens
