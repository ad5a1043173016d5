#pragma once

#include "core/base/diagnostic.hpp"

#include <stdexcept>
#include <utility>

namespace warplens {

/// Something outside warplens, such as a compiler or a GPU, is missing or has failed. The user's input may be fine.
class ToolError : public std::runtime_error {
public:
    explicit ToolError(const std::string& message) : ToolError(Diagnostic{message}) {}
    explicit ToolError(Diagnostic diagnostic)
        : std::runtime_error(diagnostic.message), m_diagnostic(std::move(diagnostic)) {}

    [[nodiscard]] const Diagnostic& diagnostic() const { return m_diagnostic; }

private:
    Diagnostic m_diagnostic;
};

} // namespace warplens
