#include "gpu/verify/prospect.hpp"

#include "core/base/cancellation.hpp"
#include "gpu/verify/claim.hpp"
#include "gpu/verify/timing_claim.hpp"

namespace warplens {

Prospect prospectOf(const Reading& reading, const Catalogue& catalogue) {
    if (!reading.error && reading.findings.memory) {
        Claim claim = timingClaim(*reading.findings.memory);
        return claim.checks.empty() ? Prospect{.whyNot = claim.whyNot}
                                    : Prospect{std::make_shared<const Claim>(std::move(claim))};
    }
    if (!reading.error && reading.findings.handover) {
        return {.whyNot = "a comparison runs nothing; verify each of its two MMAs under Figure"};
    }
    if (reading.error || !reading.subject) {
        return {.whyNot =
                    reading.error && !reading.isPictureless ? "the source has an error" : "the source has no figure"};
    }
    const Recipe& recipe = reading.recipe;
    if (!reading.candidates.empty() && recipe.atom.empty()) {
        return {.whyNot = "no atom has these layouts; choose the instruction to check them against"};
    }
    const Value& subject = *reading.subject;
    Prospect prospect{.takesCopies = subject.get<TiledMma>() != nullptr || subject.get<ThreadMma>() != nullptr};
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
