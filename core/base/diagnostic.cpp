#include "core/base/diagnostic.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace warplens {
namespace {

constexpr std::size_t contextBytes = 100;

std::size_t characterStart(std::string_view text, std::size_t offset) {
    while (offset > 0 && offset < text.size() && isContinuationByte(text[offset])) {
        --offset;
    }
    return offset;
}

/// The line that holds `span`, shortened around it, and the carets that go underneath.
std::string excerpt(std::string_view source, Span span) {
    const std::size_t begin = std::min(span.begin, source.size());
    const std::size_t lineBegin = begin == 0 ? 0 : source.rfind('\n', begin - 1) + 1;
    const std::size_t lineEnd = std::min(source.find('\n', begin), source.size());
    const std::size_t from = characterStart(source, std::max(lineBegin, begin - std::min(begin, contextBytes)));
    const std::size_t to = characterStart(source, std::min(lineEnd, begin + contextBytes));

    const std::string before = (from > lineBegin ? "..." : "") + printable(source.substr(from, begin - from));
    const std::string_view marked = source.substr(begin, std::clamp(span.end, begin, std::max(begin, to)) - begin);
    return fmt::format("  {}{}{}\n  {}{}\n", before, printable(source.substr(begin, to - begin)),
                       to < lineEnd ? "..." : "", std::string(characterCount(before), ' '),
                       std::string(std::max<std::size_t>(1, characterCount(marked)), '^'));
}

} // namespace

Diagnostic Diagnostic::within(std::string_view context) const {
    return {std::string(context) + message, hint, std::nullopt, remedies, origin, further};
}

InputError::InputError(const std::string& message, std::string hint, std::vector<Setting> remedies)
    : InputError(Diagnostic{message, std::move(hint), std::nullopt, std::move(remedies)}) {}

InputError::InputError(Diagnostic diagnostic)
    : std::runtime_error(diagnostic.message), m_diagnostic(std::move(diagnostic)) {}

InputError::InputError(Span span, const std::string& message, std::string hint)
    : std::runtime_error(message), m_diagnostic{message, std::move(hint), span} {}

void InputError::locate(Span span) {
    if (!m_diagnostic.span) {
        m_diagnostic.span = span;
    }
}

Diagnostic describeFailure(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
        return {"there is not enough memory for this input"};
    }
    return {fmt::format("warplens could not handle this input ({})", error.what()), "that is a bug in warplens"};
}

std::string describe(const Diagnostic& diagnostic, const SettingWords& words) {
    std::string sentence = diagnostic.origin ? fmt::format("in {}: ", words.origin(*diagnostic.origin)) : "";
    sentence += diagnostic.hint.empty() ? diagnostic.message : diagnostic.message + "; " + diagnostic.hint;
    for (std::string_view separator = " "; const Setting& remedy : diagnostic.remedies) {
        sentence.append(std::exchange(separator, " or ")).append(words.remedy(remedy));
    }
    return sentence;
}

std::vector<std::string> describeEach(const std::vector<Diagnostic>& diagnostics) {
    std::vector<std::string> sentences(diagnostics.size());
    std::ranges::transform(diagnostics, sentences.begin(), [](const Diagnostic& one) { return describe(one); });
    return sentences;
}

std::string render(const Diagnostic& diagnostic, std::string_view label, std::string_view source) {
    const std::string sentence = printable(describe(diagnostic));
    std::string text = diagnostic.span && !source.empty()
                           ? fmt::format("{}: line {}: {}\n{}", label, lineAt(source, diagnostic.span->begin), sentence,
                                         excerpt(source, *diagnostic.span))
                           : fmt::format("{}: {}\n", label, sentence);
    for (const Diagnostic& other : diagnostic.further) {
        text += render(other, label, source);
    }
    return text;
}

} // namespace warplens
