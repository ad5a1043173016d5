#include "core/kernel/checks/access_history.hpp"

namespace warplens::trace {

AccessHistory::List AccessHistory::addNode() {
    if (++m_lastNode / nodesInChunk == m_chunks.size()) {
        m_chunks.push_back(std::make_unique<std::array<Node, nodesInChunk>>());
    }
    return m_lastNode;
}

AccessHistory::Page& AccessHistory::addPage(std::size_t page) {
    m_pages.resize(std::max(m_pages.size(), page + 1));
    m_pages[page] = std::make_unique<Page>();
    return *m_pages[page];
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
    const std::vector<std::unique_ptr<Page>> coarse = std::exchange(m_pages, {});
    for (std::uint32_t page = 0; page < coarse.size(); ++page) {
        for (std::uint32_t byte = 0; coarse[page] && byte < cellsInPage << log2Coarse; byte += cellBytes()) {
            Cell& part = cellAt((page * cellsInPage << log2Coarse) + byte);
            part = (*coarse[page])[byte >> log2Coarse];
            // The first part of a split cell takes over its lists, and the others get copies.
            if (byte % (1U << log2Coarse) != 0) {
                part.writes = copyOf(part.writes);
                part.reads = copyOf(part.reads);
            }
        }
    }
}

void AccessHistory::clear() {
    m_pages.clear();
    m_lastNode = 0;
    m_free = 0;
}

} // namespace warplens::trace
