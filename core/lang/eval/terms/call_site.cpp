#include "core/lang/eval/terms/call_site.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

void ArgumentList::add(Term term, Span span, std::string_view keyword) {
    terms.push_back(std::move(term));
    spans.push_back(span);
    keywords.push_back(keyword);
}

void ArgumentList::addFirst(Term term, Span span) {
    terms.insert(terms.begin(), std::move(term));
    spans.insert(spans.begin(), span);
    keywords.insert(keywords.begin(), std::string_view());
}

const Term* argumentOf(const CallSite& site, std::string_view keyword, std::size_t position) {
    const auto& keywords = site.arguments.keywords;
    const bool isPositional = position < keywords.size() && keywords[position].empty();
    const std::size_t index =
        isPositional ? position : static_cast<std::size_t>(std::ranges::find(keywords, keyword) - keywords.begin());
    return index < keywords.size() && !site[index].isNone() ? &site[index] : nullptr;
}

const Term& requiredArgument(const CallSite& site, std::string_view keyword, std::size_t position) {
    const Term* const argument = argumentOf(site, keyword, position);
    if (argument == nullptr) {
        throw InputError(fmt::format("{} needs the argument {}", site.name, keyword));
    }
    return *argument;
}

} // namespace warplens
