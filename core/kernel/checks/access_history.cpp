#include "core/kernel/checks/access_history.hpp"

namespace warplens::trace {

AccessHistory::List AccessHistory::addNode() {
    if (++m_lastNode / nodesInChunk == m_chunks.size()) {
        m_chunks.push_back(std::make_unique<std::array<Node, nodesInChunk>>());
    }
    return m_lastNode;
}

AccessHistory::List AccessHistory::copyOf(List list) {
    std::vector<AccessRecord> records;
    forEach(list, [&](const AccessRecord& record) { records.push_back(record); });
    List copy = 0;
    for (; !records.empty(); records.pop_back()) {
        push(copy, records.back());
    }
    return copy;
}

void AccessHistory::refine(int log2Bytes) {
    if (log2Bytes >= m_log2CellBytes) {
        return;
    }
    const int log2Coarse = std::exchange(m_log2CellBytes, log2Bytes);
    m_lastPage = nullptr;
    std::exchange(m_pages, {}).forEach([&](Offset page, const Page& coarse) {
        for (std::uint32_t byte = 0; byte < cellsInPage << log2Coarse; byte += cellBytes()) {
            Cell& part = cellAt((page * cellsInPage << log2Coarse) + byte);
            part = coarse[byte >> log2Coarse];
            // The first part of a split cell takes over its lists, and the others get copies.
            if (byte % (1U << log2Coarse) != 0) {
                part.writes = copyOf(part.writes);
                part.reads = copyOf(part.reads);
            }
        }
    });
}

void AccessHistory::clear() {
    m_pages = {};
    m_lastPage = nullptr;
    m_lastNode = 0;
    m_free = 0;
}

} // namespace warplens::trace
