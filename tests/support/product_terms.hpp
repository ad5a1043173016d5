#pragma once

#include "gpu/probes/wiring.hpp"
#include "tests/support/data.hpp"

#include <array>
#include <set>
#include <vector>

namespace warplens {

using TermSet = std::set<std::array<std::int32_t, 3>>;

[[nodiscard]] inline std::vector<ProductTerm> termsOf(const MeasuredForm& form) {
    std::vector<ProductTerm> terms;
    terms.reserve(form.a.size());
    for (std::size_t i = 0; i < form.a.size(); ++i) {
        terms.push_back({form.a[i], form.b[i], form.d[i]});
    }
    return terms;
}

[[nodiscard]] inline TermSet setOf(const std::vector<ProductTerm>& terms) {
    TermSet set;
    for (const auto& [a, b, d] : terms) {
        set.insert({a, b, d});
    }
    return set;
}

[[nodiscard]] inline PerOperand<std::int32_t> slotsOf(const MeasuredForm& form) {
    return {{warpSize * form.valuesOfA, warpSize * form.valuesOfB, warpSize * form.valuesOfD}};
}

} // namespace warplens
