#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/banks/output.hpp"
#include "core/views/compare/output.hpp"
#include "core/views/transfers/transfer_output.hpp"
#include "gpu/verify/timing_claim.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace warplens {
namespace {

/// `subject` is one instruction or a report.
template <class Subject, class MakeClaim>
ExitCode printBanks(const Invocation& invocation, const Subject& subject, const MakeClaim& makeClaim) {
    const auto print = [&](const Evidence* evidence) {
        std::cout << (invocation.arguments.json ? jsonOf(subject, evidence) : textOf(subject, evidence));
    };
    if (!invocation.arguments.verify) {
        print(nullptr);
        return ExitCode::Done;
    }
    const Evidence evidence = evidenceFor(invocation, makeClaim());
    print(&evidence);
    return evidence.matches ? ExitCode::Done : ExitCode::CheckFailed;
}

} // namespace

ExitCode runBanks(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    if (!arguments.input) {
        if (arguments.operation.empty()) {
            throw InputError("banks needs an INPUT with --smem and --copy, or --op with --addresses");
        }
        const WarpAccess access = parseAccess(arguments.operation, arguments.bytes, arguments.addresses);
        return printBanks(invocation, access, [&] { return timingClaim({&access, 1}); });
    }
    const Result result = invocation.analyse(invocation.recipe());
    const MemoryReport& report = *memoryReportOf(result);
    requireWholeVectors(report, 0);
    invocation.warn(report.warnings);
    return printBanks(invocation, report, [&] { return timingClaim(report); });
}

ExitCode runCompare(const Invocation& invocation) {
    const Result result = invocation.analyse(invocation.recipe());
    const OperandHandover& handover = *handoverOf(result);
    std::optional<std::int32_t> thread;
    if (const std::optional<std::int64_t> asked = invocation.arguments.thread) {
        const Ownership* const receivers = handover.to.ownership();
        if (receivers == nullptr || !std::ranges::binary_search(receivers->threads(), *asked)) {
            throw InputError(fmt::format("{} has no thread {}", handover.toName, *asked));
        }
        thread = static_cast<std::int32_t>(*asked);
    }
    invocation.warn(handover.warnings);
    std::cout << (invocation.arguments.json ? jsonOf(handover, thread) : textOf(handover, thread));
    return ExitCode::Done;
}

ExitCode runCosts(const Invocation& invocation) {
    const Recipe& recipe = invocation.recipe();
    const Outline outline = Evaluator(recipe.source, invocation.catalogue, recipe.options).outline();
    if (outline.language != Language::Ttgir) {
        throw InputError("costs takes a Triton module, which is a .ttgir file",
                         "for other sources, use `warplens banks` and `warplens compare`");
    }
    const std::vector<TransferCost> costs = costsOfTransfers(outline, recipe.options.architecture);
    std::cout << (invocation.arguments.json ? jsonOf(outline, costs) : textOf(outline, costs));
    return ExitCode::Done;
}

} // namespace warplens
