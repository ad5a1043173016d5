// How a TaintTracker follows matrix products.

#include "core/kernel/checks/taint_tracker.hpp"
#include "core/kernel/sim/matrix_products.hpp"

namespace warplens::trace {

void TaintTracker::operandRead(const Execution& execution, std::size_t operand, const std::array<int, warpSize>& rows,
                               int rowsPerPiece) {
    constexpr int pieceBytes = 16;
    const int bytes = pieceBytes / rowsPerPiece;
    std::vector<Taint>& taints = m_operandRows[operand];
    forEachLane(execution.lanes & m_taintedPayloads, [&](int lane) {
        taints.resize(std::max<std::size_t>(taints.size(), rows[lane] + rowsPerPiece));
        for (int i = 0; i < rowsPerPiece; ++i) {
            taints[rows[lane] + i] = merged(taints[rows[lane] + i], payloadTaint(lane, i * bytes, bytes));
        }
    });
}

void TaintTracker::multiplied(const Execution& execution, const DataFlow& flow, bool accumulates) {
    multiply(execution, flow, accumulates);
    m_operandRows = {};
}

/// An element of D comes from a row of A, a row of B as CuTe has it, and an element of C.
void TaintTracker::multiply(const Execution& execution, const DataFlow& flow, bool accumulates) {
    const MatrixProduct& product = *flow.product;
    bool isAnyTainted = false;
    const auto taintsOfRows = [&](std::size_t argument, std::size_t rows, int laneOffset) {
        std::vector<Taint> taints = m_operandRows[argument];
        taints.resize(rows);
        const std::span<const ptx::Term> terms = execution.argument(product.places[argument]).terms;
        const std::span<const RegisterSlot> slots = product.registerSlots[argument];
        for (std::size_t index = 0;
             const RegisterSlot& at : slots.first(accumulates || argument != MatrixProduct::c ? slots.size() : 0)) {
            Taint& ofRow = taints[index++ % rows];
            ofRow = merged(ofRow, sliceOf(taintOf(execution, terms[at.part], at.lane + laneOffset), at.shift,
                                          product.types[argument].bits));
        }
        isAnyTainted = isAnyTainted || std::ranges::any_of(taints, &Taint::bits);
        return taints;
    };
    const std::vector<RegisterSlot>& registerSlots = product.registerSlots[MatrixProduct::d];
    std::vector<std::array<Taint, warpSize>> results;
    for (const int offset : product.laneOffsets) {
        const std::vector<Taint> a = taintsOfRows(MatrixProduct::a, product.shape[Axis::M], offset);
        const std::vector<Taint> b = taintsOfRows(MatrixProduct::b, product.shape[Axis::N], offset);
        const std::vector<Taint> c = taintsOfRows(MatrixProduct::c, registerSlots.size(), offset);
        results.resize(isAnyTainted ? flow.targets.size() : 0);
        for (std::size_t index = 0; isAnyTainted && index < registerSlots.size(); ++index) {
            const RegisterSlot& at = registerSlots[index];
            Taint sum = spread(merged(merged(c[index], a[index % a.size()]), b[index / a.size()]));
            sum.bits = (sum.bits & lowBits(product.types[MatrixProduct::d].bits)) << at.shift;
            results[at.part][at.lane + offset] = merged(results[at.part][at.lane + offset], sum);
        }
    }
    clear(execution, flow.targets);
    for (std::size_t part = 0; part < results.size(); ++part) {
        forEachLane(execution.lanes,
                    [&](int lane) { assign(execution, flow.targets[part], lane, results[part][lane]); });
    }
}

} // namespace warplens::trace
