#pragma once

#include "core/lang/eval/terms/term.hpp"

namespace warplens {

/// The terms between one pair of brackets.
struct ArgumentList {
    std::vector<Term> terms;
    std::vector<Span> spans;
    std::vector<std::string_view> keywords; ///< Empty for one that goes by position.
    std::optional<Term> lost;               ///< Why not even their number is known, as after `*unknown`.

    void add(Term term, Span span, std::string_view keyword = {});
    void addFirst(Term term, Span span);
    [[nodiscard]] std::size_t size() const { return terms.size(); }
};

/// One mention of a name, with any `<…>` and `(…)` after it.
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

} // namespace warplens
