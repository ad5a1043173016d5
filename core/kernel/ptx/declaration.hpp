#pragma once

#include "core/kernel/ptx/tokens.hpp"

namespace warplens::ptx {

/// The part of a PTX declaration that follows the state space, such as `.align 4 .b8 tile[128]`.
struct Declaration {
    /// Reads the alignment and the type, and stops before the first name.
    explicit Declaration(Tokens& tokens);

    /// Reads a name with its dimensions.
    void readName(Tokens& tokens);

    std::int64_t alignment = 1;
    std::int64_t elementBytes = 1;

    std::string_view name;
    std::int64_t bytes = 0; ///< The size of the variable, or 0 if it is declared with `[]`.
};

} // namespace warplens::ptx
