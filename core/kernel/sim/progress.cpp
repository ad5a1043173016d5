#include "core/kernel/sim/progress.hpp"

#include <cmath>

namespace warplens::trace {

void ProgressTrial::comparing(const Execution& execution, const DataFlow& flow, ptx::Type type) {
    const int lane = execution.firstLane();
    const auto sideOf = [&](std::size_t place) -> long double {
        Lanes scratch;
        const Bits bits = execution.view(flow.sources[place], scratch)[lane];
        if (type.isFloat()) {
            return type.toDouble(bits);
        }
        return type.isSigned() ? static_cast<long double>(static_cast<std::int64_t>(type.extended(bits)))
                               : static_cast<long double>(type.extended(bits));
    };
    const long double now = std::abs(sideOf(0) - sideOf(1));
    const auto [known, isNew] =
        m_distances.try_emplace(hashed(execution.site(), execution.threadOf(lane).thread), Distance{now, now});
    Distance& distance = known->second;
    distance.hasGrown = distance.hasGrown || now > distance.last;
    distance.last = now;
    m_hasSeenNews = m_hasSeenNews || isNew;
}

void ProgressTrial::accessing(std::size_t array, Offset offset) {
    m_hasSeenNews = m_touched.insert(hashed(array, offset)).second || m_hasSeenNews;
}

void ProgressTrial::startSecondStretch() {
    for (auto& [site, distance] : m_distances) {
        distance = {distance.last, distance.last};
    }
    m_hasSeenNews = false;
}

bool ProgressTrial::hasSeenProgress() const {
    // A bound that is further off than this would take hours to reach.
    constexpr long double maxStretches = 1 << 20;
    return m_hasSeenNews || std::ranges::any_of(m_distances, [](const auto& entry) {
               const Distance& distance = entry.second;
               return !distance.hasGrown && (distance.first - distance.last) * maxStretches > distance.last;
           });
}

} // namespace warplens::trace
