#pragma once

#include "core/lang/eval/terms/scope.hpp"

namespace warplens {

class Interpreter;

/// Collects the source's calls of CuTe's `copy`, and checks them as CuTe does at compile time.
class CopyCalls {
public:
    /// Remembers `statement` if it is such a call and would certainly be compiled.
    void observe(Interpreter& interpreter, const Statement& statement, Environment env);
    /// Returns an error for each remembered call that CuTe would not compile.
    [[nodiscard]] std::vector<Diagnostic> faultyCopies(Interpreter& interpreter) const;

private:
    std::vector<std::pair<const Node*, Environment>> m_copies;
};

} // namespace warplens
