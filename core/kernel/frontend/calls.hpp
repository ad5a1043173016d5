#pragma once

// Launches, calls and the heads of functions, as they stand among a unit's tokens.

#include "core/kernel/frontend/top_level.hpp"
#include "core/kernel/frontend/translation_unit.hpp"

namespace warplens::frontend {

/// A call of a function, or the launch of a kernel.
struct Call {
    TokenSpan callee;        ///< The last part of the function's name, with its template arguments.
    TokenSpan configuration; ///< The tokens between a launch's `<<<` and `>>>`.
    TokenSpan arguments;     ///< The tokens between the parentheses.
    std::size_t position = 0;
};

struct KernelLaunch {
    std::string kernel; ///< Its full name. It is empty if that is not among the source's kernels.
    Call call;
};

/// The launches in a unit, in their order. One through a variable such as `auto kernel = &sum<float>` has that value as
/// its callee.
[[nodiscard]] std::vector<KernelLaunch> launchesIn(const TranslationUnit& unit, std::span<const std::string> kernels);

/// Parses the expressions of a list whose brackets are not among its tokens. The result is empty if they are not
/// understood.
[[nodiscard]] std::vector<Node> expressionsIn(TokenSpan list);

/// One parameter of a function.
struct ParameterTokens {
    TokenSpan tokens;            ///< Its declaration, without a default value.
    const Token* name = nullptr; ///< It is null for a parameter that is only one word.
};

/// The functions that a unit defines outside classes. The unit must outlive this object.
class Functions {
public:
    explicit Functions(const TranslationUnit& unit);

    /// The function whose body has that position, or null.
    [[nodiscard]] const Declaration* around(std::size_t position) const;
    /// The first kernel of that full name, or null.
    [[nodiscard]] const Declaration* kernelNamed(std::string_view name) const;
    /// The first call of a function from `main`, or else from any other function, or else its first explicit
    /// instantiation, which has no arguments.
    [[nodiscard]] std::optional<Call> firstCallOf(const Declaration& function) const;

private:
    std::vector<Declaration> m_declarations;
};

[[nodiscard]] std::vector<ParameterTokens> parametersIn(const Declaration& function);

} // namespace warplens::frontend
