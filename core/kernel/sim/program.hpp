#pragma once

#include "core/kernel/sim/operations.hpp"

namespace warplens::trace {

/// The code of a run: its instructions, decoded when first met, and the tree of its calls.
class Program {
public:
    explicit Program(Machine& machine);

    /// The reference stays valid.
    [[nodiscard]] const Context& context(std::uint32_t index) const { return m_contexts[index]; }
    [[nodiscard]] const ptx::Instruction& instructionAt(const Strand& strand) const {
        return m_machine.module.functions[m_contexts[strand.context].function].instructions[strand.at];
    }
    /// Throws ptx::Unsupported.
    [[nodiscard]] const Operation& operationAt(const Strand& strand);
    /// For all of the strand's lanes.
    [[nodiscard]] Execution executionOf(Warp& warp, const Strand& strand) const {
        return {m_machine, warp, m_contexts[strand.context], instructionAt(strand), strand.lanes};
    }

    /// True if `one` should run before `other`, so that the two can meet.
    [[nodiscard]] bool isBehind(Strand one, Strand other);
    [[nodiscard]] bool jumpsBack(const Strand& from, std::uint32_t to);

    /// Puts the kernel's parameters on the stacks of a warp that starts.
    void enterKernel(Warp& warp) const;
    /// The strands that go on from a call: in each function that is called, or behind it for one of the runtime's.
    [[nodiscard]] std::vector<Strand> call(const Execution& execution, const Strand& from);
    [[nodiscard]] Strand returnFrom(const Execution& execution) const;

private:
    struct Code {
        std::vector<Operation> operations;
        std::vector<std::uint32_t> ranks;
    };

    [[nodiscard]] Code& codeOf(std::uint32_t context);
    [[nodiscard]] Strand enter(const Execution& execution, const Strand& from, std::uint32_t function);
    void makeRoom(Warp& warp, const Context& context) const;

    Machine& m_machine;
    std::vector<Code> m_code;
    std::deque<Context> m_contexts;
    std::map<std::array<std::uint32_t, 3>, std::uint32_t> m_children; ///< By parent, call site and function.
};

} // namespace warplens::trace
