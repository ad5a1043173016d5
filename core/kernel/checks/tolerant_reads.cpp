#include "core/kernel/checks/tolerant_reads.hpp"

#include "core/base/words.hpp"

namespace warplens::trace {

bool TolerantReads::mayOccurIn(const ptx::Module& module) {
    const auto has = [&](std::string_view word) { return holds(module.text, word); };
    return has(".cas") ||
           (has("st.volatile") && (has("ld.volatile") || has("atom.") || has(".relaxed") || has(".acquire")));
}

void TolerantReads::blockStarted(const Block& block) {
    m_recent.resize(std::max(m_recent.size(), block.slot + 1));
    m_recent[block.slot].assign(block.warps.size(), {});
}

void TolerantReads::accessed(const ArrayAccess& access) {
    const Request& request = access.request;
    RecentReads& recent = m_recent[access.execution.block.slot][access.execution.warp.number];
    const Bits site = access.execution.site();
    for (Read& read : recent.ring) {
        const bool makesTolerant = request.isCompareAndSwap || (request.semantics.isStrong && read.site == site);
        if (makesTolerant && read.array == access.array && lanesWhere(read.lanes & access.lanes, [&](int lane) {
                                                               return read.offsets[lane] == access.offsets[lane];
                                                           }) != 0) {
            m_sites.insert(read.site);
        }
        read.lanes &= ~access.lanes | access.unchanged;
    }
    if (request.op != Op::Write) {
        recent.ring[recent.count++ % recent.ring.size()] = {site, access.array, access.unchanged, access.offsets};
    }
}

} // namespace warplens::trace
