#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "core/base/display.hpp"
#include "core/base/text.hpp"
#include "core/kernel/trace/npy.hpp"
#include "core/views/trace/reports.hpp"
#include "core/views/trace/trace_view.hpp"
#include "gpu/verify/claim.hpp"
#include "gpu/verify/plan.hpp"

#include <fmt/core.h>

#include <iostream>

namespace warplens {
namespace {

void saveBuffer(const trace::Sequence& sequence, std::string_view option) {
    const std::size_t equals = option.find('=');
    const std::string_view name = option.substr(0, equals);
    std::vector<std::string> names;
    const trace::Array* chosen = nullptr;
    for (const trace::Array& array : sequence.memory) {
        names.push_back(array.symbol.empty() ? array.buffer : array.name);
        chosen = names.back() == name ? &array : chosen;
    }
    if (chosen == nullptr || equals == std::string_view::npos) {
        throw InputError(fmt::format("'{}' does not name a buffer and a file", shortened(option, 60)),
                         "write NAME=FILE, where NAME is one of " + join(abridged(names, 12), ", "));
    }
    if (!sequence.launches.back().trace.isComplete) {
        std::cerr << fmt::format("warning: {} is not saved, since a finding ended the run\n", printable(name));
        return;
    }
    Invocation::writeResult(std::string(option.substr(equals + 1)), npyOf(*chosen));
}

} // namespace

ExitCode runTrace(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    Recipe recipe = invocation.recipe();
    recipe.view = traceView.name;
    const Result result = invocation.analyse(recipe);
    std::shared_ptr<const trace::Sequence> sequence = traceOf(result).sequence;
    trace::ReportOptions options{arguments.input.value_or("-"), arguments.listsAccesses};
    if (sequence->pendingCosts) {
        if (sequence->plan.launches.size() == 1 && sequence->hasFindings()) {
            trace::writeFindings(std::cout, sequence->launches.front());
            std::cout.flush();
            options.findingsWritten = sequence->launches.front().trace.findings.size();
        }
        sequence = sequence->withCosts();
    }
    if (arguments.listsAccesses &&
        std::ranges::any_of(sequence->launches, [](const trace::Report& report) { return !report.trace.isLogged; })) {
        throw InputError("the launch makes too many accesses to list them", "choose a few of its blocks with --blocks");
    }
    for (const std::string& option : arguments.savedBuffers) {
        saveBuffer(*sequence, option);
    }
    std::optional<trace::Checked> checked;
    ExitCode code = sequence->hasFindings() ? ExitCode::CheckFailed : ExitCode::Done;
    if (arguments.verify) {
        const Claim claim = claimOf(result, invocation.tools());
        try {
            const Evidence evidence = evidenceFor(invocation, claim);
            code = evidence.matches ? code : ExitCode::CheckFailed;
            checked = trace::Checked{evidence};
        } catch (const ToolError& error) {
            code = claim.canRun() ? ExitCode::Missing : code;
            checked = trace::Checked{std::nullopt, error.what()};
            std::cerr << "error: not measured: " << printable(error.what()) << '\n';
        }
    }
    arguments.json ? writeJson(std::cout, *sequence, checked, options)
                   : writeText(std::cout, *sequence, checked, options);
    return code;
}

} // namespace warplens
