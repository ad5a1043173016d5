#pragma once

#include "core/cute/atoms/mma_atom.hpp"
#include "gpu/kernels/kernel.hpp"

namespace warplens {

/// One multiply-accumulate instruction. It knows the sizes of its operands, but not their layouts.
///
/// A sparse A stores half of its values. Out of every four, the metadata picks either the first two (half 0) or the
/// last two (half 1); for tf32 it picks one out of every two. A value of A is thus named by a stored value and a half.
class MmaOperation {
public:
    /// `values` counts one thread's values for an operand in registers, and all values for an operand in shared memory.
    /// Throws NoProbe for an instruction that cannot be measured.
    MmaOperation(MmaInstruction instruction, const PerOperand<std::int64_t>& values, std::int64_t threads);

    /// The same instruction, with each operand K-major or MN-major as `isMnMajor` says.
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

    /// Writes the code for C += A·B. An operand that the instruction takes in registers is passed here as an array in
    /// memory. One that it reads from shared memory is passed as its 8-byte descriptor, in local memory. All threads of
    /// the block must reach this code, after they have written shared memory.
    void issue(const PerOperand<Pointer>& operands, const Word& half) const;

    /// Writes the code that reads the accumulator number `value` and converts it to an integer.
    [[nodiscard]] Word integerIn(const Pointer& accumulators, const Word& value) const;

private:
    [[nodiscard]] std::int64_t run() const { return type(Operand::A).bits == 32 ? 1 : 2; }
    void issueWgmma(const PerOperand<Pointer>& operands, const Word& half) const;
    void issueScalar(const PerOperand<Pointer>& operands) const;

    MmaInstruction m_instruction;
    PerOperand<std::int64_t> m_values;
    std::int64_t m_threads;
};

/// Stores a descriptor where MmaOperation::issue() can take it. Its start address is counted from `tile`.
void storeDescriptor(const Pointer& to, const Word& lowBits, const Word& highBits, const Pointer& tile);

} // namespace warplens
