#pragma once

#include "core/kernel/ptx/module.hpp"

namespace warplens::ptx {

/// Works out which of the user's lines has inlined a library's code, from the `.loc` directives of one function.
///
/// The compiler writes a chain of calls only when it first enters it. Later it names just the innermost call, by its
/// place in the library, which several of the user's lines may have reached. The callee's name tells most of those
/// apart. Among the rest, an access goes to the call whose first access computed its address most alike: on the same
/// lines of the user's, and then with the same instructions.
class InlinedCalls {
public:
    using Place = std::array<std::int64_t, 3>; ///< A file's number, a line and a column.

    /// Takes in a `.loc` of code in the function `callee`, which was inlined at `call`, and returns the user's line
    /// that most recently led there, or 0.
    [[nodiscard]] std::int32_t callerOf(const Place& call, std::string_view callee);
    /// Notes the line that a `.loc` at `place` stands for. `isOwn` is true if that is not the line of a caller.
    void notePlace(const Place& place, std::int32_t line, bool isOwn);
    /// Starts a basic block. A caller from before it is not in the same unrolled loop as one inside it.
    void noteLabel() { ++m_block; }
    /// Takes in the function's last instruction, and corrects its line if that was in doubt.
    void settle(std::vector<Instruction>& instructions);

private:
    struct Caller {
        std::int32_t line = 0;
        std::size_t block = 0;                ///< The basic block in which it was last entered.
        std::vector<std::size_t> firstAccess; ///< The instructions that its first access took its addresses from.
        bool isJustEntered = false;           ///< Its chain of calls has been written since its last access.
    };

    /// Up to some dozens of the instructions that lead to the addresses of the last one, in ascending order.
    [[nodiscard]] std::vector<std::size_t> ancestorsOfAddresses(const std::vector<Instruction>& instructions) const;
    /// The user's own lines among those of these instructions, in ascending order.
    [[nodiscard]] std::vector<std::size_t> ownLinesOf(const std::vector<std::size_t>& instructions) const;
    [[nodiscard]] std::int32_t likeliestOf(const std::vector<Caller>& callers,
                                           const std::vector<std::size_t>& ancestors) const;
    void settleAccess(std::vector<Caller>& callers, std::vector<Instruction>& instructions) const;
    void noteDataFlow(const std::vector<Instruction>& instructions);

    std::size_t m_block = 0;
    std::vector<std::int32_t> m_ownLines; ///< For each instruction, its line if it is in the user's own code, or 0.
    std::map<Place, std::int32_t> m_lineAt;
    std::optional<Place> m_justEntered; ///< The place of the last `.loc`, unless an instruction has followed it.
    std::map<std::pair<Place, std::string_view>, std::vector<Caller>> m_callers; ///< The most recent is last.
    std::vector<Caller>* m_candidates = nullptr;     ///< The callers that the present code may belong to.
    std::map<std::uint32_t, std::size_t> m_writers;  ///< For each register, the last instruction that wrote it.
    std::vector<std::vector<std::size_t>> m_parents; ///< For each instruction, the writers of its sources.
};

} // namespace warplens::ptx
