#pragma once

#include "core/cute/atoms/mma_atom.hpp"
#include "gpu/kernels/kernel.hpp"

namespace warplens {

/// A multiplying instruction, with the sizes of its operands and none of their layouts.
///
/// A sparse A stores half of its values. Of each four, the metadata picks the first two (half 0) or the last two
/// (half 1); for tf32, one of each two. So a value of A is one stored value in one half.
class MmaOperation {
public:
    /// `values` are those of a thread, or all of an operand in shared memory. Throws NoProbe.
    MmaOperation(MmaInstruction instruction, const PerOperand<std::int64_t>& values, std::int64_t threads);

    /// The same with other majors.
    [[nodiscard]] MmaOperation with(const PerOperand<bool>& isMnMajor) const {
        MmaOperation turned = *this;
        turned.m_instruction.isMnMajor = isMnMajor;
        return turned;
    }

    [[nodiscard]] const MmaInstruction& instruction() const { return m_instruction; }
    [[nodiscard]] const ElementType& type(Operand operand) const { return m_instruction.types[operand]; }
    [[nodiscard]] bool isShared(Operand operand) const { return m_instruction.storage[operand] == Storage::Shared; }
    [[nodiscard]] bool isWgmma() const { return m_instruction.ptx.starts_with("wgmma"); }
    [[nodiscard]] std::int64_t values(Operand operand) const { return m_values[operand]; }
    [[nodiscard]] std::int64_t threads() const { return m_threads; }
    [[nodiscard]] std::int64_t storedBytes(Operand operand) const;
    [[nodiscard]] Target target() const;

    [[nodiscard]] std::int64_t halves(Operand operand) const {
        return m_instruction.isSparse && operand == Operand::A ? 2 : 1;
    }
    [[nodiscard]] std::int64_t valueOf(Operand operand, std::int64_t stored, std::int64_t half) const;
    [[nodiscard]] std::int64_t storedPartOf(Operand operand, std::int64_t value) const {
        return value / (halves(operand) * run()) * run() + value % run();
    }
    [[nodiscard]] Word storedPartOf(Operand operand, const Word& value) const;
    [[nodiscard]] Word halfOf(Operand operand, const Word& value) const;

    /// C += A·B. An operand in registers is an array in memory; one in shared memory is the 8 bytes of its
    /// descriptor, in local memory. All threads of the block must get here, after writing to shared memory.
    void issue(const PerOperand<Pointer>& operands, const Word& half) const;

    /// Accumulator `value` as an integer.
    [[nodiscard]] Word integerIn(const Pointer& accumulators, const Word& value) const;

private:
    [[nodiscard]] std::int64_t run() const { return type(Operand::A).bits == 32 ? 1 : 2; }
    void issueWgmma(const PerOperand<Pointer>& operands, const Word& half) const;
    void issueScalar(const PerOperand<Pointer>& operands) const;

    MmaInstruction m_instruction;
    PerOperand<std::int64_t> m_values;
    std::int64_t m_threads;
};

/// Stores, for issue(), a descriptor whose start is counted from `tile`.
void storeDescriptor(const Pointer& to, const Word& lowBits, const Word& highBits, const Pointer& tile);

} // namespace warplens
