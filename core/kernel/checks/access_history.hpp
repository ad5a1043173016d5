#pragma once

#include "core/kernel/checks/happens_before.hpp"

namespace warplens::trace {

/// Records that some lanes of a warp accessed one cell with one instruction.
struct AccessRecord {
    Epoch epoch;
    std::uint32_t site = 0; ///< The race checker's number for the instruction.
};

/// The race checker's shadow memory for one array. For each cell it keeps the accesses that a later one may race with.
///
/// A cell is as large as the narrowest access so far, and exists only on pages that were touched. Its records form
/// linked lists in one pool, with the latest record first.
class AccessHistory {
public:
    /// A linked list of records, given by the index of its first node. The empty list is 0.
    using List = std::uint32_t;

    struct Cell {
        List writes = 0; ///< The writes to the cell, which include atomics.
        List reads = 0;
        Time sameSince = 0;       ///< All writes from this time on have left the same value.
        std::uint32_t origin = 0; ///< The origin of that value, if an OriginTracker is running.
        /// How many more records may be added before the lists are pruned.
        std::uint32_t untilPruning : 31 = minRecordsToPrune;
        /// True if an atomic has replaced the record of a write that it was not ordered with.
        bool hasChain : 1 = false;
    };

    static constexpr std::uint32_t minRecordsToPrune = 16;

    [[nodiscard]] std::uint32_t cellBytes() const { return 1U << m_log2CellBytes; }
    /// Splits the cells until each has at most 2^log2Bytes bytes.
    void refine(int log2Bytes);

    [[nodiscard]] Cell& cellAt(Offset offset) {
        const Offset cell = offset >> m_log2CellBytes;
        if (m_lastPage == nullptr || cell / cellsInPage != m_lastPageNumber) {
            m_lastPageNumber = cell / cellsInPage;
            m_lastPage = &m_pages.own(m_lastPageNumber);
        }
        return (*m_lastPage)[cell % cellsInPage];
    }

    /// The latest record of a list, which must not be empty.
    [[nodiscard]] AccessRecord& front(List list) { return nodeAt(list).record; }
    void push(List& list, const AccessRecord& record) {
        const List added = m_free != 0 ? std::exchange(m_free, nodeAt(m_free).next) : addNode();
        nodeAt(added) = {record, std::exchange(list, added)};
    }

    /// Calls `keeps(record)` for each record in turn, and drops those for which it is false.
    template <class Keeps>
    void filter(List& list, const Keeps& keeps) {
        for (List* link = &list; *link != 0;) {
            Node& node = nodeAt(*link);
            if (keeps(node.record)) {
                link = &node.next;
            } else {
                const List dropped = std::exchange(*link, node.next);
                node.next = std::exchange(m_free, dropped);
            }
        }
    }
    template <class Visit>
    void forEach(List list, const Visit& visit) {
        for (; list != 0; list = nodeAt(list).next) {
            visit(nodeAt(list).record);
        }
    }

    /// Forgets all records, but keeps the allocated memory and the size of the cells.
    void clear();

private:
    static constexpr std::uint32_t cellsInPage = 64;
    static constexpr std::uint32_t nodesInChunk = 256;

    struct Node {
        AccessRecord record;
        List next = 0;
    };
    using Page = std::array<Cell, cellsInPage>;

    [[nodiscard]] Node& nodeAt(List list) { return (*m_chunks[list / nodesInChunk])[list % nodesInChunk]; }
    [[nodiscard]] List addNode();
    [[nodiscard]] List copyOf(List list);

    int m_log2CellBytes = 4;
    PageTable<Page> m_pages;
    Page* m_lastPage = nullptr;
    Offset m_lastPageNumber = 0;
    std::vector<std::unique_ptr<std::array<Node, nodesInChunk>>> m_chunks;
    List m_lastNode = 0;
    List m_free = 0;
};

} // namespace warplens::trace
