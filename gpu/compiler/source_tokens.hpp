#pragma once

#include <string_view>
#include <vector>

namespace warplens::compiler {

/// C++ cut just finely enough to find its declarations. The tokens are views of the source.
struct SourceTokens {
    explicit SourceTokens(std::string_view source);

    std::vector<std::string_view> code;                    ///< Words, literals and single marks.
    std::vector<std::vector<std::string_view>> directives; ///< Each without its `#`.
};

[[nodiscard]] bool isWord(std::string_view token);

} // namespace warplens::compiler
