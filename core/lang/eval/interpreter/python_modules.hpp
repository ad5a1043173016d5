#pragma once

#include "core/lang/eval/terms/scope.hpp"

#include <map>

namespace warplens {

class Interpreter;

/// Runs the Python modules of the user's project, each once, and binds what an `import` takes from them.
class PythonModules {
public:
    explicit PythonModules(Interpreter& interpreter) : m_interpreter(interpreter) {}

    /// Runs an Import statement whose module the parser has found.
    void bind(const Statement& statement, Scope& scope);

private:
    [[nodiscard]] Scope& moduleAt(std::size_t index, Span cause);
    void bindAll(Scope& module, Scope& scope);
    void bindPackages(const Statement& statement, Scope& module, Scope& scope);

    Interpreter& m_interpreter;
    std::map<std::size_t, Scope*> m_modules; ///< By their indices among the program's files.
};

/// Returns the scope of the module or the source in which `scope` lies.
[[nodiscard]] Scope& moduleOf(Scope& scope);

} // namespace warplens
