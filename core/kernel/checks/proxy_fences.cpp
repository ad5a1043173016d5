#include "core/kernel/checks/proxy_fences.hpp"

namespace warplens::trace {

void ProxyFences::add(const Epoch& fence, VectorClock past) {
    constexpr std::size_t maxFences = 1024;
    m_fences.push_front({fence, std::move(past)});
    if (m_fences.size() > maxFences) {
        m_forgotten = m_fences.back().epoch.time;
        m_fences.pop_back();
    }
}

bool ProxyFences::lieBetween(const Epoch& write, const HappensBefore::WarpOrder& issuer, int lane) const {
    Mask unfenced = write.time > m_forgotten ? write.lanes : 0;
    for (auto fence = m_fences.begin(); unfenced != 0 && fence != m_fences.end() && fence->epoch.time > write.time;
         ++fence) {
        const Mask covered =
            lanesWhere(unfenced, [&](int own) { return write.time <= fence->past.timeOf(write.warp + own); });
        if (covered != 0 && issuer.concurrentLanes(fence->epoch, lane) != fence->epoch.lanes) {
            unfenced &= ~covered;
        }
    }
    return unfenced == 0;
}

} // namespace warplens::trace
