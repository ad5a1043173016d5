#pragma once

#include "core/base/setting.hpp"

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// Byte offsets into a source text, end excluded.
struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;

    bool operator==(const Span&) const = default;
};

/// An error or a warning about the user's input.
struct Diagnostic {
    std::string message;
    std::string hint;         ///< What to do about it. May be empty.
    std::optional<Span> span; ///< Absent when no single piece of the text is the cause.
    /// The settings through which the hint can be followed. Their words complete its sentence.
    std::vector<Setting> remedies;
    /// The setting whose text is the cause, if that is not in the source.
    std::optional<Setting> origin;
    /// The other errors that were found together with this one, as a compiler finds several at once.
    std::vector<Diagnostic> further;

    /// The same problem, told from further out: `context` goes before the message, and the span is dropped.
    [[nodiscard]] Diagnostic within(std::string_view context) const;

    bool operator==(const Diagnostic&) const = default;
};

/// The one error type for bad input. Code that does not see the text throws it without a span;
/// the evaluator then adds the span of the expression it was working on.
class InputError : public std::runtime_error {
public:
    explicit InputError(const std::string& message, std::string hint = {}, std::vector<Setting> remedies = {});
    explicit InputError(Diagnostic diagnostic);
    InputError(Span span, const std::string& message, std::string hint = {});

    [[nodiscard]] const Diagnostic& diagnostic() const { return m_diagnostic; }

    /// Points the error at `span`, unless it already points somewhere.
    void locate(Span span);

private:
    Diagnostic m_diagnostic;
};

/// Runs `work`, pointing any unlocated InputError at `span`.
template <class Work>
decltype(auto) at(Span span, const Work& work) {
    try {
        return work();
    } catch (InputError& error) {
        error.locate(span);
        throw;
    }
}

/// What to tell the user of any other exception: memory ran out, or we made a mistake.
[[nodiscard]] Diagnostic describeFailure(const std::exception& error);

/// The message and the hint as one sentence.
[[nodiscard]] std::string describe(const Diagnostic& diagnostic, const SettingWords& words = asFlags);
[[nodiscard]] std::vector<std::string> describeEach(const std::vector<Diagnostic>& diagnostics);

/// The diagnostic for a terminal: `label: line 1: message`, then the source line with carets under the span.
/// Any further errors follow in the same form.
[[nodiscard]] std::string render(const Diagnostic& diagnostic, std::string_view label, std::string_view source);

} // namespace warplens
