#include "core/lang/eval/builtins/cpp_spelling.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

std::string spellingOfElement(const ElementType& type) {
    const bool isOfCutlass = type.cppName.starts_with("complex") ||
                             (type.cppName.ends_with("_t") && numberTypeNamed(type.cppName) == NumberType::Unspecified);
    return (isOfCutlass ? "cutlass::" : "") + std::string(type.cppName);
}

std::string spellingOfTag(const std::string& name) {
    if (isAmong(name, "RowMajor ColumnMajor")) {
        return "cutlass::layout::" + name;
    }
    if (isAmong(name, "LayoutLeft LayoutRight")) {
        return "cute::" + name;
    }
    if (name.starts_with("Sm") && parseNumber(name.substr(2))) {
        return "cutlass::arch::" + name;
    }
    if (name.starts_with("GemmShape<")) {
        return "cutlass::gemm::" + name;
    }
    return name == "void" ? name : "";
}

std::string spellingOfType(const Term& term);

std::string instanceOf(std::string_view name, std::span<const Term> arguments) {
    std::vector<std::string> spellings;
    std::ranges::transform(arguments, std::back_inserter(spellings), spellingOfType);
    return std::ranges::count(spellings, "") > 0 ? "" : fmt::format("{}<{}>", name, join(spellings, ", "));
}

std::string spellingOfInteger(const Term& term) {
    const Integer& number = *term.integer();
    const NumberType type = term.details().constantType;
    if (!number.basis().empty()) {
        return "";
    }
    if (!number.isStatic()) {
        return std::string(nameOf(term.numberType() == NumberType::Unspecified ? NumberType::Int : term.numberType()));
    }
    if (type == NumberType::Bool) {
        return number.number() != 0 ? "cute::true_type" : "cute::false_type";
    }
    return type == NumberType::Unspecified ? fmt::format("cute::C<{}>", number.number()) : "";
}

std::string spellingOfType(const Term& term) {
    if (term.failure() != nullptr) {
        return term.failure()->spelling;
    }
    if (term.details().family != TypeFamily::Plain) {
        return "";
    }
    if (term.integer() != nullptr) {
        return spellingOfInteger(term);
    }
    if (term.get<IntTuple>() != nullptr || isCollectionOf(term, Collection::Kind::Tuple)) {
        return instanceOf("cute::tuple", itemsOf(term));
    }
    if (const auto* layout = term.get<ComposedLayout>();
        layout != nullptr && !layout->swizzling && !term.hasDetails()) {
        return instanceOf("cute::Layout", std::array{Term(layout->layout.shape()).with(term.numberType()),
                                                     Term(layout->layout.stride()).with(term.numberType())});
    }
    if (const auto* tag = term.get<Symbol>()) {
        return spellingOfTag(tag->name);
    }
    return term.get<ElementType>() != nullptr ? spellingOfElement(*term.get<ElementType>()) : "";
}

} // namespace

std::string templateArgumentFor(const Term& term) {
    const Integer* const number = term.integer();
    if (number == nullptr || number->isStatic()) {
        return spellingOfType(term);
    }
    if (term.numberType() == NumberType::Bool && number->isKnown()) {
        return number->number() != 0 ? "true" : "false";
    }
    return number->isKnown() && number->basis().empty() ? toString(term) : "";
}

} // namespace warplens
