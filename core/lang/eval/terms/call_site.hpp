#pragma once

#include "core/lang/eval/terms/term.hpp"

namespace warplens {

/// Says what kind of Python code makes a call, which decides whether the DSL compiles the function or inlines it.
enum class Caller : std::uint8_t {
    None,     ///< Nothing calls the function.
    Host,     ///< Plain Python does.
    Traced,   ///< Code that the DSL is tracing does.
    Compiler, ///< `cute.compile` does.
};

/// The evaluated arguments between one pair of brackets.
struct ArgumentList {
    std::vector<Term> terms;
    std::vector<Span> spans;
    std::vector<std::string_view> keywords; ///< The keyword of each argument. It is empty for a positional one.
    /// This is set if not even the number of arguments is known, as after `*unknown`, and says why.
    std::optional<Term> lost;
    /// All that is lost is the `*args` and `**kwargs` of a function that nothing calls, after the positional arguments.
    bool isOpen = false;
    Caller caller = Caller::None;

    void add(Term term, Span span, std::string_view keyword = {});
    void addFirst(Term term, Span span);
    [[nodiscard]] std::size_t size() const { return terms.size(); }
};

/// One occurrence of a name in the source, with the evaluated arguments of any `<…>` and `(…)` after it.
struct CallSite {
    std::string_view name;
    Span nameSpan;
    Span span;
    Language language = Language::Cpp;
    bool hasAngles = false;
    bool isCalled = false;
    ArgumentList templateArguments;
    ArgumentList arguments;
    std::vector<Diagnostic> warnings;
    std::string path; ///< The name with the modules that it was reached through, if the source does not declare it.

    [[nodiscard]] const Term& operator[](std::size_t index) const { return arguments.terms[index]; }
};

/// A function together with some of its arguments, as `&kernel<T>` and Python's `partial` make it.
struct PartialCall {
    Term function;
    ArgumentList templateArguments;
    ArgumentList arguments;
};

/// Returns the argument that is given by `keyword` or at `position`. Returns null if there is none, or it is `None`.
[[nodiscard]] const Term* argumentOf(const CallSite& site, std::string_view keyword, std::size_t position = SIZE_MAX);
/// Does the same, but throws InputError if there is none.
[[nodiscard]] const Term& requiredArgument(const CallSite& site, std::string_view keyword, std::size_t position);

} // namespace warplens
