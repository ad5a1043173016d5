#include "core/lang/eval/terms/call_site.hpp"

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

} // namespace warplens
