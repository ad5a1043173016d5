#pragma once

#include "core/kernel/ptx/tokens.hpp"

namespace warplens::ptx {

/// What follows a state space: `.align 4 .b8 tile[128]`.
struct Declaration {
    /// Reads up to the first name.
    explicit Declaration(Tokens& tokens);

    /// Reads a name with its dimensions.
    void readName(Tokens& tokens);

    std::int64_t alignment = 1;
    std::int64_t elementBytes = 1;

    std::string_view name;
    std::int64_t bytes = 0; ///< 0 for `[]`.
};

} // namespace warplens::ptx
