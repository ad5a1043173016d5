#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "core/base/text.hpp"
#include "core/views/trace/reports.hpp"
#include "core/views/trace/trace_view.hpp"
#include "gpu/verify/claim.hpp"
#include "gpu/verify/plan.hpp"

#include <iostream>

namespace warplens {

ExitCode runTrace(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    Recipe recipe = invocation.recipe();
    recipe.view = traceView.name;
    const Result result = invocation.analyse(recipe);
    const std::shared_ptr<const trace::Sequence>& sequence = traceOf(result).sequence;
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
    (arguments.json ? trace::writeJson : trace::writeText)(std::cout, *sequence, checked,
                                                           {arguments.input.value_or("-"), arguments.listsAccesses});
    return code;
}

} // namespace warplens
