#include "gpu/probes/wiring.hpp"

#include "gpu/protocol/job.hpp"

#include <algorithm>
#include <numeric>

namespace warplens {
namespace {

/// Groups the slots of two operands into the lines that connect them.
class Lines {
public:
    Lines(std::int32_t firstSlots, std::int32_t secondSlots)
        : m_firstSlots(firstSlots), m_parent(firstSlots + secondSlots) {
        std::iota(m_parent.begin(), m_parent.end(), 0);
    }

    void connect(std::int32_t first, std::int32_t second) {
        const std::int32_t one = root(first);
        const std::int32_t other = root(m_firstSlots + second);
        m_parent[std::max(one, other)] = std::min(one, other);
    }

    void number(std::vector<std::int32_t>& first, std::vector<std::int32_t>& second) {
        std::vector<std::int32_t> lines(m_parent.size());
        std::int32_t count = 0;
        for (std::int32_t slot = 0; slot < std::ssize(lines); ++slot) {
            lines[slot] = root(slot) == slot ? count++ : lines[root(slot)];
        }
        first.assign(lines.begin(), lines.begin() + m_firstSlots);
        second.assign(lines.begin() + m_firstSlots, lines.end());
    }

private:
    /// The lowest slot of the line.
    std::int32_t root(std::int32_t slot) {
        while (m_parent[slot] != slot) {
            slot = m_parent[slot] = m_parent[m_parent[slot]];
        }
        return slot;
    }

    std::int32_t m_firstSlots;
    std::vector<std::int32_t> m_parent;
};

std::string tableName(Operand operand, Axis axis) {
    return toString(operand) + ' ' + toString(axis);
}

bool hasOneSlotPerCell(const SlotLines& lines) {
    std::vector<std::int64_t> cells(lines.row.size());
    std::ranges::transform(lines.row, lines.col, cells.begin(),
                           [](std::int64_t row, std::int64_t col) { return row << 32U | col; });
    std::ranges::sort(cells);
    return std::ranges::adjacent_find(cells) == cells.end();
}

/// Counts the terms that whole products would have. In those, every slot of A is multiplied by every slot of B with the
/// same k.
std::int64_t termsOfWholeProducts(const Wiring& wiring) {
    std::vector<std::int64_t> slotsOfB(wiring[Operand::A].col.size() + wiring[Operand::B].col.size());
    for (const std::int32_t k : wiring[Operand::B].col) {
        ++slotsOfB[k];
    }
    std::int64_t total = 0;
    for (const std::int32_t k : wiring[Operand::A].col) {
        total += slotsOfB[k];
    }
    return total;
}

} // namespace

Wiring wiringOf(std::span<const ProductTerm> terms, const PerOperand<std::int32_t>& slots) {
    Lines m(slots[Operand::A], slots[Operand::C]);
    Lines n(slots[Operand::B], slots[Operand::C]);
    Lines k(slots[Operand::A], slots[Operand::B]);
    for (const ProductTerm& term : terms) {
        m.connect(term.a, term.d);
        n.connect(term.b, term.d);
        k.connect(term.a, term.b);
    }
    Wiring wiring;
    m.number(wiring[Operand::A].row, wiring[Operand::C].row);
    n.number(wiring[Operand::B].row, wiring[Operand::C].col);
    k.number(wiring[Operand::A].col, wiring[Operand::B].col);
    if (terms.empty() || !std::ranges::all_of(wiring.items, hasOneSlotPerCell) ||
        termsOfWholeProducts(wiring) != std::ssize(terms)) {
        throw GpuError("what the GPU computed is not a matrix product");
    }
    return wiring;
}

Measurement measurementOf(const Wiring& wiring) {
    Measurement measurement;
    for (const Operand operand : mmaOperands) {
        measurement[tableName(operand, rowAxis(operand))] = wiring[operand].row;
        measurement[tableName(operand, columnAxis(operand))] = wiring[operand].col;
    }
    return measurement;
}

Wiring wiringIn(const Measurement& measurement) {
    Wiring wiring;
    for (const Operand operand : mmaOperands) {
        wiring[operand].row = measurement.at(tableName(operand, rowAxis(operand)));
        wiring[operand].col = measurement.at(tableName(operand, columnAxis(operand)));
    }
    return wiring;
}

} // namespace warplens
