#pragma once

#include "core/kernel/checks/taint.hpp"
#include "core/kernel/sim/observer.hpp"

namespace warplens::trace {

/// Keeps a Taint beside each register and each byte of the stacks, and moves it along with the values: through
/// arithmetic, calls, shuffles and matrix products. A subclass says what a taint means, and what happens to it in
/// arrays. A run can have only one tracker, since the simulator holds its masks.
class TaintTracker : public ValueObserver {
public:
    [[nodiscard]] bool wantsCleanStacks() const override { return false; }

    void blockStarted(const Block& block) override;
    void barrierCompleted(const BarrierCompletion& completion) override;
    void guarding(const Execution& execution) override;
    void executing(const Execution& execution, const Operation& operation) override;
    void exchanged(const Execution& execution, const Operation& operation,
                   const std::array<ExchangeResult, warpSize>& outcomes) override;
    void packed(const Execution& execution, const Packing& packing) override;
    void transferring(const Execution& execution, const MemoryRequest& request) override;
    void stackAccessed(const StackAccess& access) override;
    void unpacked(const Execution& execution, const Packing& packing) override;
    void operandRead(const Execution& execution, std::size_t operand, const std::array<int, warpSize>& rows,
                     int rowsPerPiece) override;
    void multiplied(const Execution& execution, const DataFlow& flow, bool accumulates) override;
    void frameEntered(const Execution& entry) override;
    void stackCopied(const Execution& execution, std::int64_t to, std::int64_t from, std::int64_t bytes) override;
    void stackFilled(const Execution& execution, std::int64_t offset, std::int64_t bytes) override;

protected:
    /// The ways in which a value can be used, other than to compute another value.
    enum class Use : std::uint8_t { Branch, Address, Call, Synchronization };

    /// With `taintsUnwritten`, registers and local variables are tainted until they are written.
    explicit TaintTracker(bool taintsUnwritten) : m_taintsUnwritten(taintsUnwritten) {}

    /// The tag of a value that is computed from two tainted ones.
    [[nodiscard]] virtual Tag joined(Tag one, Tag other) = 0;
    /// Gives the tag for bits that were never written, when they are first read from a register or from `offset` in the
    /// stack.
    [[nodiscard]] virtual Tag tagOfUnwritten(const Execution& /*reader*/, std::optional<std::int64_t> /*offset*/) {
        return 0;
    }
    /// Is asked whenever a tainted register is read. If it is true, the value counts as clean.
    [[nodiscard]] virtual bool hasLapsed(const Execution& /*reader*/, int /*lane*/, Tag /*tag*/, bool /*isCopied*/) {
        return false;
    }
    /// The taint of the value that a shuffle reads from a lane which takes no part.
    [[nodiscard]] virtual Taint taintOfAbsentLane(const Execution& /*shuffle*/, int /*absent*/) { return {}; }
    /// Is called when a lane uses a tainted value in one of the ways of Use.
    virtual void used(const Execution& /*execution*/, int /*lane*/, Use /*use*/, Tag /*tag*/) {}

    /// The executing lanes in which the register `source` has tainted bits.
    [[nodiscard]] static Mask taintedLanes(const Execution& execution, const ptx::Term& source);
    void assign(const Execution& execution, const ptx::Term& target, int lane, Taint taint);

    // The next functions handle the taints of a Payload's bytes, on their way between registers and memory.
    [[nodiscard]] Mask taintedPayloads() const { return m_taintedPayloads; }
    [[nodiscard]] Taint payloadTaint(int lane, int byte) const {
        return (m_taintedPayloads & maskOf(lane)) != 0 ? m_payload[lane][byte] : Taint();
    }
    void setPayloadTaint(int lane, int byte, Taint taint);
    /// The taint of several bytes of a lane's payload, taken as one number. Bytes past the eighth affect only the tag.
    [[nodiscard]] Taint payloadTaint(int lane, int first, int bytes);

private:
    struct WarpTaints {
        LaneTaints registers;
        LaneTaints stack;
        std::array<Taint, warpSize> offered; ///< The taint of each lane's input to the exchange that it waits at.
        Mask taintedOffers = 0;
    };

    [[nodiscard]] WarpTaints& taintsOf(const Execution& execution) {
        return m_warps[execution.block.slot][execution.warp.number];
    }
    /// The taint of a source in one lane. Bits that were never written get their tag here, unless the value is only
    /// copied.
    [[nodiscard]] Taint taintOf(const Execution& execution, const ptx::Term& source, int lane, bool isCopied = false);
    /// A taint that has the bits of both, and the two tags joined.
    [[nodiscard]] Taint merged(Taint one, Taint other);
    static void clear(const Execution& execution, std::span<const ptx::Term> targets);
    void checkUse(const Execution& execution, const ptx::Term& source, Use use);

    void compute(const Execution& execution, const DataFlow& flow, Mask tainted);
    void multiply(const Execution& execution, const DataFlow& flow, bool accumulates = true);
    void offer(const Execution& execution, const DataFlow& flow);

    bool m_taintsUnwritten;
    /// The taints of each warp, by Block::slot and then by the warp's number.
    std::vector<std::vector<WarpTaints>> m_warps;
    /// By argument, the taints of the rows that the present wgmma has read from memory. Clean ones may be missing.
    std::array<std::vector<Taint>, 4> m_operandRows;
    Mask m_taintedPayloads = 0;
    std::array<std::array<Taint, maxPayloadBytes>, warpSize> m_payload;
};

} // namespace warplens::trace
