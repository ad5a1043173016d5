#pragma once

#include "core/kernel/ptx/opcode.hpp"

namespace warplens::ptx {

/// An opcode with the modifiers that it may have, written as the PTX ISA writes its syntax:
///
///     fence{.sc,.acq_rel}.{cta,gpu}     matches fence.gpu and fence.sc.cta, but not fence or fence.proxy.gpu
///
/// `.a` is required, and so is one of `.{a,b}`, while `{.a,.b}` is an optional choice. Modifiers match in any order, as
/// they do for ptxas. A word in capitals, such as `INT`, stands for a set that opcode_pattern.cpp lists.
class OpcodePattern {
public:
    /// `text` must outlive the pattern.
    explicit OpcodePattern(std::string_view text);

    struct Match {
        bool hasName = false;
        std::vector<std::string_view> unknown; ///< The opcode's modifiers that have no place in the pattern.
        std::size_t missing = 0;               ///< How many of the pattern's required modifiers the opcode lacks.

        [[nodiscard]] bool isExact() const { return hasName && unknown.empty() && missing == 0; }
    };

    [[nodiscard]] Match match(const Opcode& opcode) const;

private:
    struct Choice {
        std::vector<std::string_view> words;
        bool isOptional = false;
    };

    std::vector<Choice> m_choices; ///< The first choice is for the opcode's name, and the others are for its modifiers.
};

} // namespace warplens::ptx
