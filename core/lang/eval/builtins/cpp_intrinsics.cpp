// Casts and type traits.

#include "core/base/words.hpp"
#include "core/lang/eval/builtins/dispatch.hpp"
#include "core/lang/eval/builtins/result_types.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <algorithm>
#include <array>

namespace warplens {
namespace {

const Term& typeAt(const CallSite& site, std::size_t index) {
    return site.templateArguments.terms[index];
}

/// Returns a trait's answer. `trait_v<…>` is a plain bool, and `trait<…>` is a constant with that `::value`.
Term answer(const CallSite& site, bool isSo) {
    // The trait only derives from a `true_type` or a `false_type`, which may be CuTe's or the standard library's.
    return site.name.ends_with("_v")
               ? truth(isSo, Language::Cpp)
               : inFamily(integerOfType(Integer::fixed(isSo ? 1 : 0), NumberType::Bool), TypeFamily::Unknown);
}

/// Returns a trait's type. `trait_t<…>` is the type itself, and `trait<…>` has it as `::type`.
Term result(const CallSite& site, const Term& type) {
    return site.name.ends_with("_t") ? type : Term::ofItems({type}, Collection::Kind::Trait);
}

Term cast(CallSite& site) {
    const Term& type = typeAt(site, 0);
    if (type.failure() != nullptr) {
        return site[0].integer() != nullptr || site[0].failure() != nullptr ? type : site[0];
    }
    return converted(site[0], type);
}

Term asSize(std::int64_t number) {
    return Term(Integer::dynamic(number)).with(NumberType::UnsignedLong);
}

Term sizeOf(CallSite& site) {
    if (site[0].get<Iterator>() != nullptr && !site[0].qualifiers().isArray) {
        return asSize(8);
    }
    const std::optional<ElementType> type = arithmeticTypeOf(site[0]);
    if (!type || site[0].numberType() == NumberType::EitherSign) {
        throw InputError("the size is not known of " + (site[0].qualifiers().isArray ? "an array" : kindOf(site[0])));
    }
    return asSize((type->bits + 7) / 8);
}

/// Evaluates `remove_const_t<T>` and similar traits. What a pointer points at keeps its qualifiers.
Term unqualifiedType(CallSite& site) {
    const Term& type = typeAt(site, 0);
    Qualifiers left = type.qualifiers();
    const bool removesAll = holds(site.name, "cvref") || site.name.starts_with("decay");
    left.isReference = left.isReference && !removesAll && !holds(site.name, "reference");
    if (!holds(site.name, "reference") && !left.isReference && type.get<Iterator>() == nullptr) {
        left.isConst = false;
        left.isVolatile = left.isVolatile && holds(site.name, "const");
    }
    left.areUncertain = left.areUncertain && !removesAll;
    return result(site, type.with(left));
}

Term isAnyOf(CallSite& site) {
    bool isSame = false;
    for (std::size_t other = 1; other < site.templateArguments.size(); ++other) {
        isSame = isSame || isSameType(typeAt(site, 0), typeAt(site, other));
    }
    return answer(site, isSame);
}

Term isStatic(CallSite& site) {
    const Value& value = asValue(typeAt(site, 0));
    if (const auto* tiler = value.get<Tiler>()) {
        const auto isStaticMode = [&](const Term& mode) {
            CallSite inner = site;
            inner.templateArguments.terms = {mode};
            return isTrue(isStatic(inner));
        };
        return answer(site, isUnderscore(*tiler) || std::ranges::all_of(itemsOf(value), isStaticMode));
    }
    std::vector<Integer> numbers = asShape(value).leaves();
    if (hasLayout(value)) {
        std::ranges::copy(asComposed(value).layout.stride().leaves(), std::back_inserter(numbers));
    }
    return answer(site, std::ranges::all_of(numbers, [](const Integer& number) { return number.isStatic(); }));
}

Term enableIf(CallSite& site) {
    if (!isTrue(typeAt(site, 0))) {
        return Failure{{"the condition of this enable_if is false", {}, site.span}, Failure::Cause::Assertion};
    }
    return result(site, site.templateArguments.size() > 1 ? typeAt(site, 1) : Symbol{"void"});
}

Term conditionalReturn(CallSite& site) {
    const bool isInAngles = site.templateArguments.size() > 0;
    const Term& condition = isInAngles ? typeAt(site, 0) : site[0];
    if (condition.failure() != nullptr) {
        return condition;
    }
    return site[site.arguments.size() - (isTrue(condition) ? 2 : 1)];
}

/// Evaluates a container type, which is held as a pointer to its elements. One of a fixed length knows its size.
Term container(CallSite& site) {
    const std::optional<ElementType> element = arithmeticTypeOf(typeAt(site, 0));
    if (!element || site.arguments.size() > (site.name.ends_with("vector") ? 2 : 0)) {
        return failureAmong(site.templateArguments.terms)
            .value_or(Failure{{"only a container of numbers is understood, and not what it holds", {}, site.span}});
    }
    const Term pointer = pointerTo(*element);
    const auto numberAt = [&](std::size_t index) -> std::optional<std::int64_t> {
        const Integer* const number = index < site.templateArguments.size() ? typeAt(site, index).integer() : nullptr;
        return number != nullptr && number->isKnown() ? std::optional(number->number()) : std::nullopt;
    };
    const std::int64_t elementBytes = element->bits / 8;
    std::optional<std::int64_t> alignment = elementBytes;
    if (site.name == "ArrayEngine" || site.name == "array_aligned") {
        alignment = site.templateArguments.size() > 2 ? numberAt(2) : 16;
    }
    const std::optional<std::int64_t> length = numberAt(1);
    // The size of an empty array, of one of sub-byte elements and of one of vectors differs between these types.
    if (length.value_or(0) <= 0 || alignment.value_or(0) <= 0 || element->bits % 8 != 0 || element->bits > 64) {
        return pointer.with(Qualifiers{.isArray = true});
    }
    const std::int64_t aligned = std::max(alignment.value_or(1), elementBytes);
    const std::int64_t bytes =
        checkedSum(checkedProduct(length.value_or(0), elementBytes), aligned - 1) / aligned * aligned;
    return pointer.with(TypeDetails{.bytes = bytes, .alignment = aligned}).with(Qualifiers{.isArray = true});
}

constexpr auto cppIntrinsicTable = std::to_array<Intrinsic>({
    {"decltype move forward", 0, 1, [](CallSite& site) { return site[0]; }, true},
    {"CUTE_STATIC_V", 0, 1, [](CallSite& site) { return asDynamic(site[0]); }, true},
    {"static_cast reinterpret_cast const_cast", 1, 1, cast, true},
    {"declval", 1, 0, [](CallSite& site) { return typeAt(site, 0); }},
    {"sizeof", 0, 1, sizeOf},
    {"ArrayEngine array_aligned array vector host_vector device_vector", 1, 0, container, true},
    {"sizeof...", 0, 1, [](CallSite& site) { return asSize(std::ssize(itemsOf(site[0]))); }},
    {"is_same is_same_v is_any_of is_any_of_v", 2, 0, isAnyOf},
    {"is_static is_static_v", 1, 0, isStatic},
    {"is_constant is_constant_v", 2, 0,
     [](CallSite& site) {
         const Integer* const number = typeAt(site, 1).integer();
         return answer(site, number != nullptr && number->isStatic(asInteger(asValue(typeAt(site, 0))).value()));
     }},
    {"is_void is_void_v", 1, 0,
     [](CallSite& site) { return answer(site, isSameType(typeAt(site, 0).with(Qualifiers()), Symbol{"void"})); }},
    {"is_tuple is_tuple_v", 1, 0, [](CallSite& site) { return answer(site, isTuple(typeAt(site, 0))); }},
    {"is_layout is_layout_v", 1, 0,
     [](CallSite& site) { return answer(site, typeAt(site, 0).get<ComposedLayout>() != nullptr); }},
    {"void_t", 0, 0, [](CallSite&) -> Term { return Symbol{"void"}; }},
    {"enable_if enable_if_t", 1, 0, enableIf},
    {"remove_cv remove_cv_t remove_const remove_const_t remove_reference remove_reference_t remove_cvref "
     "remove_cvref_t decay decay_t",
     1, 0, unqualifiedType},
    {"remove_pointer remove_pointer_t", 1, 0,
     [](CallSite& site) {
         const auto* const pointer = typeAt(site, 0).get<Iterator>();
         return result(site, pointer != nullptr ? Term(elementTypeOf(*pointer)).with(typeAt(site, 0).qualifiers())
                                                : typeAt(site, 0));
     }},
    {"tuple_element tuple_element_t", 2, 0,
     [](CallSite& site) {
         const std::optional<Term> item = itemAt(typeAt(site, 1), typeAt(site, 0));
         if (!item) {
             throw InputError("the tuple has no such element");
         }
         return result(site, *item);
     }},
    {"conditional_return", 0, 2, conditionalReturn, true},
    {"sqrt sqrtf", 0, 1,
     [](CallSite& site) { return operate(Operator::Power, site[0], Term::ofReal(0.5), site.language); }},
    {"make_tuple make_pair", 0, 0,
     [](CallSite& site) { return inFamily(Term::ofItems(site.arguments.terms), familyOfTuple(site)); }, true},
});

} // namespace

std::span<const Intrinsic> cppIntrinsics() {
    return cppIntrinsicTable;
}

} // namespace warplens
