#pragma once

#include "gpu/probes/wiring.hpp"
#include "tests/support/data.hpp"

#include <array>
#include <set>
#include <vector>

namespace warplens {

using MeetingSet = std::set<std::array<std::int32_t, 3>>;

[[nodiscard]] inline std::vector<Meeting> meetingsOf(const MeasuredForm& form) {
    std::vector<Meeting> meetings;
    meetings.reserve(form.a.size());
    for (std::size_t i = 0; i < form.a.size(); ++i) {
        meetings.push_back({form.a[i], form.b[i], form.d[i]});
    }
    return meetings;
}

[[nodiscard]] inline MeetingSet setOf(const std::vector<Meeting>& meetings) {
    MeetingSet set;
    for (const auto& [a, b, d] : meetings) {
        set.insert({a, b, d});
    }
    return set;
}

[[nodiscard]] inline PerOperand<std::int32_t> slotsOf(const MeasuredForm& form) {
    return {{warpSize * form.valuesOfA, warpSize * form.valuesOfB, warpSize * form.valuesOfD}};
}

} // namespace warplens
