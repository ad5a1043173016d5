#include "core/kernel/checks/race_shadow.hpp"

namespace warplens::trace {

std::uint32_t SiteTable::numberOf(const AccessSite& site) {
    const auto [known, isNew] = m_numbers.try_emplace(site, static_cast<std::uint32_t>(m_sites.size()));
    if (isNew) {
        m_sites.push_back(site);
    }
    return known->second;
}

void DeferredAccesses::add(const ArrayAccess& access, const AccessSite& site, const Epoch& epoch) {
    const OffsetPattern& pattern = access.pattern;
    const auto bytes = static_cast<std::uint8_t>(access.request.bytes);
    const bool isScattered = !pattern.isUniform && !pattern.isContiguous;
    m_accesses.push_back(
        {site, epoch, bytes, pattern.isContiguous ? bytes : std::uint8_t{0}, isScattered, access.offsets[0]});
    if (isScattered) {
        m_scattered.push_back(access.offsets);
    }
    m_granules |= pattern.granules;
}

void DeferredAccesses::clear() {
    m_accesses.clear();
    m_scattered.clear();
    m_granules = 0;
}

void DeferredAccesses::drain(
    const std::function<void(const AccessSite&, const Epoch&, const LaneOffsets&, int)>& visit) {
    auto scattered = m_scattered.begin();
    for (const Deferred& one : m_accesses) {
        LaneOffsets regular;
        for (std::size_t lane = 0; lane < regular.size(); ++lane) {
            regular[lane] = one.first + lane * one.stride;
        }
        visit(one.site, one.epoch, one.isScattered ? *scattered++ : regular, one.bytes);
    }
    clear();
}

} // namespace warplens::trace
