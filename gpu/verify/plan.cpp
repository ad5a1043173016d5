#include "gpu/verify/plan.hpp"

#include "core/base/cancellation.hpp"
#include "gpu/verify/claim.hpp"
#include "gpu/verify/timing_claim.hpp"

namespace warplens {

VerificationPlan prospectOf(const Result& result, const Catalogue& catalogue) {
    if (!result.error && result.findings.memory) {
        Claim claim = timingClaim(*result.findings.memory);
        return claim.checks.empty() ? VerificationPlan{.whyNot = claim.whyNot}
                                    : VerificationPlan{std::make_shared<const Claim>(std::move(claim))};
    }
    if (!result.error && result.findings.handover) {
        return {.whyNot = "a comparison runs nothing; verify each of its two MMAs under Figure"};
    }
    if (result.error || !result.subject) {
        return {.whyNot =
                    result.error && !result.isPictureless ? "the source has an error" : "the source has no figure"};
    }
    const Recipe& recipe = result.recipe;
    if (!result.candidates.empty() && recipe.atom.empty()) {
        return {.whyNot = "no atom has these layouts; choose the instruction to check them against"};
    }
    const Value& subject = *result.subject;
    VerificationPlan prospect{.takesCopies = subject.get<TiledMma>() != nullptr || subject.get<ThreadMma>() != nullptr};
    prospect.takesLayouts = prospect.takesCopies || isRouteCopy(subject);
    RouteText text = recipe.route;
    text.layouts.resize(prospect.takesLayouts ? text.layouts.size() : 0);
    text.copies.resize(prospect.takesCopies ? text.copies.size() : 0);
    try {
        const Route route = evaluateRoute(text, recipe.source, recipe.options, catalogue);
        for (const std::vector<Value>* values : {&route.layouts, &route.copies}) {
            std::ranges::for_each(*values, [&](const Value& value) { prospect.routeIdentity += toString(value); });
        }
        Claim claim = claimOf(subject, recipe.atom, catalogue, route);
        prospect.whyNot = claim.whyNot;
        if (!claim.checks.empty()) {
            prospect.routeIdentity += claim.checks.front().probe->key();
            prospect.claim = std::make_shared<const Claim>(std::move(claim));
        }
    } catch (const Cancelled&) {
        throw;
    } catch (const InputError& error) {
        prospect.whyNot = describe(error.diagnostic(), asFields);
    } catch (const std::exception& error) {
        prospect.whyNot = describe(describeFailure(error));
    }
    return prospect;
}

} // namespace warplens
