#pragma once

#include "core/lang/source/lexer.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <mutex>

namespace warplens {

/// Keeps a project's Python modules parsed, and its headers lexed, from one edit of the source to the next. Threads may
/// share it.
class ModuleCache {
public:
    /// Returns the statements of the module that has this index among its program's files. Throws LimitError as parsing
    /// does.
    [[nodiscard]] std::shared_ptr<const std::vector<Statement>> statementsOf(const IncludedFile& file,
                                                                             std::size_t index);
    /// Returns the tokens of the header that has this index. The pointer also owns the text that they view.
    [[nodiscard]] std::shared_ptr<const std::vector<Token>> tokensOf(const IncludedFile& file, std::size_t index);

private:
    struct Module {
        std::string text;
        std::size_t index = 0; ///< The spans of its statements depend on this.
        std::shared_ptr<const std::vector<Statement>> statements;
    };
    struct Header;

    std::mutex m_mutex;
    // Both go by the files' names.
    std::map<std::string, Module> m_modules;
    std::map<std::string, std::shared_ptr<const Header>> m_headers;
};

} // namespace warplens
