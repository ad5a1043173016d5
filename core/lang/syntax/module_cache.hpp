#pragma once

#include "core/lang/syntax/syntax.hpp"

#include <mutex>

namespace warplens {

/// Keeps the Python modules of a project parsed from one edit of the source to the next. Threads may share it.
class ModuleCache {
public:
    /// Returns the statements of the module that has this index among its program's files. Throws LimitError as parsing
    /// does.
    [[nodiscard]] std::shared_ptr<const std::vector<Statement>> statementsOf(const IncludedFile& file,
                                                                             std::size_t index);

private:
    struct Module {
        std::string text;
        std::size_t index = 0; ///< The spans of its statements depend on this.
        std::shared_ptr<const std::vector<Statement>> statements;
    };

    std::mutex m_mutex;
    std::map<std::string, Module> m_modules; ///< By their names.
};

} // namespace warplens
