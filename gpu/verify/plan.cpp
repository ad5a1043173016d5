#include "gpu/verify/plan.hpp"

#include "core/base/cancellation.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/trace/trace_view.hpp"
#include "core/views/value/value_view.hpp"
#include "gpu/verify/claim.hpp"
#include "gpu/verify/timing_claim.hpp"
#include "gpu/verify/trace_claim.hpp"

namespace warplens {
namespace {

/// Notes in `plan` which parts of a route the value takes, and what they came to.
Claim claimWithRoute(VerificationPlan& plan, const Value& subject, const Recipe& recipe, const Tools& tools) {
    const Catalogue& catalogue = tools.catalogue;
    plan.takesCopies = subject.get<TiledMma>() != nullptr || subject.get<ThreadMma>() != nullptr;
    plan.takesLayouts = plan.takesCopies || isRouteCopy(subject);
    RouteText text = recipe.route;
    text.layouts.resize(plan.takesLayouts ? text.layouts.size() : 0);
    text.copies.resize(plan.takesCopies ? text.copies.size() : 0);
    const Route route = evaluateRoute(text, recipe.source, optionsWithProject(recipe, tools.readText), catalogue);
    for (const std::vector<Value>* values : {&route.layouts, &route.copies}) {
        for (const Value& value : *values) {
            plan.routeIdentity += toString(value);
        }
    }
    Claim claim = claimOf(subject, recipe.atom, catalogue, route);
    plan.routeIdentity += claim.checks.empty() ? "" : claim.checks.front().probe->key();
    return claim;
}

} // namespace

Claim claimOf(const Result& result, const Tools& tools) {
    if (const std::shared_ptr<const trace::Sequence>& sequence = traceOf(result).sequence) {
        return traceClaim(sequence, tracerWith(tools));
    }
    if (const MemoryReport* const report = memoryReportOf(result)) {
        return timingClaim(*report);
    }
    if (const auto* const value = result.analysisAs<ValueAnalysis>()) {
        const Recipe& recipe = result.recipe;
        return claimOf(
            value->evaluation.subject, recipe.atom, tools.catalogue,
            evaluateRoute(recipe.route, recipe.source, optionsWithProject(recipe, tools.readText), tools.catalogue));
    }
    throw InputError(result.analysis->whyNotVerifiable());
}

VerificationPlan planVerification(const Result& result, const Tools& tools) {
    if (result.error || !result.analysis) {
        return {.whyNot =
                    result.error && !result.isPictureless ? "the source has an error" : "the source has no figure"};
    }
    const auto* const value = result.analysisAs<ValueAnalysis>();
    if (value != nullptr && !value->candidates.empty() && result.recipe.atom.empty()) {
        return {.whyNot = "no atom has these layouts; choose the instruction to check them against"};
    }
    VerificationPlan plan;
    try {
        Claim claim = value != nullptr ? claimWithRoute(plan, value->evaluation.subject, result.recipe, tools)
                                       : claimOf(result, tools);
        plan.whyNot = claim.whyNot;
        plan.claim = claim.canRun() ? std::make_shared<const Claim>(std::move(claim)) : nullptr;
    } catch (const Cancelled&) {
        throw;
    } catch (const InputError& error) {
        plan.whyNot = describe(error.diagnostic(), asFields);
    } catch (const std::exception& error) {
        plan.whyNot = describe(describeFailure(error));
    }
    return plan;
}

} // namespace warplens
