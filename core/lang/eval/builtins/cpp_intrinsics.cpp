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

const Term& typeAt(const Use& use, std::size_t index) {
    return use.templateArguments.terms[index];
}

/// `trait_v<…>` is a plain truth. `trait<…>` is a constant, whose `::value` is that.
Term answer(const Use& use, bool isSo) {
    // The trait only derives from a `true_type` or a `false_type`, which may be CuTe's or the standard library's.
    return use.name.ends_with("_v")
               ? truth(isSo, Language::Cpp)
               : inFamily(integerOfType(Integer::fixed(isSo ? 1 : 0), NumberType::Bool), TypeFamily::Unknown);
}

/// `trait_t<…>` is the type. `trait<…>` has it as `::type`.
Term result(const Use& use, const Term& type) {
    return use.name.ends_with("_t") ? type : Term::ofItems({type}, Sequence::Kind::Trait);
}

Term cast(Use& use) {
    const Term& type = typeAt(use, 0);
    if (type.failure() != nullptr) {
        return use[0].integer() != nullptr || use[0].failure() != nullptr ? type : use[0];
    }
    return converted(use[0], type);
}

Term asSize(std::int64_t number) {
    return Term(Integer::dynamic(number)).with(NumberType::UnsignedLong);
}

Term sizeOf(Use& use) {
    if (use[0].get<Iterator>() != nullptr && !use[0].qualifiers().isArray) {
        return asSize(8);
    }
    const std::optional<ElementType> type = arithmeticTypeOf(use[0]);
    if (!type || use[0].numberType() == NumberType::EitherSign) {
        throw InputError("sizeof is known only for element types and pointers, but this is " +
                         (use[0].qualifiers().isArray ? "an array" : kindOf(use[0])));
    }
    return asSize((type->bits + 7) / 8);
}

/// `remove_const_t<T>` and its like. What a pointer points at keeps its qualifiers.
Term unqualifiedType(Use& use) {
    const Term& type = typeAt(use, 0);
    Qualifiers left = type.qualifiers();
    const bool removesAll = holds(use.name, "cvref") || use.name.starts_with("decay");
    left.isReference = left.isReference && !removesAll && !holds(use.name, "reference");
    if (!holds(use.name, "reference") && !left.isReference && type.get<Iterator>() == nullptr) {
        left.isConst = false;
        left.isVolatile = left.isVolatile && holds(use.name, "const");
    }
    left.areUncertain = left.areUncertain && !removesAll;
    return result(use, type.with(left));
}

Term isAnyOf(Use& use) {
    bool isSame = false;
    for (std::size_t other = 1; other < use.templateArguments.size(); ++other) {
        isSame = isSame || isSameType(typeAt(use, 0), typeAt(use, other));
    }
    return answer(use, isSame);
}

Term isStatic(Use& use) {
    const Value& value = asValue(typeAt(use, 0));
    if (const auto* tiler = value.get<Tiler>()) {
        const auto isStaticMode = [&](const Term& mode) {
            Use inner = use;
            inner.templateArguments.terms = {mode};
            return isTrue(isStatic(inner));
        };
        return answer(use, isUnderscore(*tiler) || std::ranges::all_of(itemsOf(value), isStaticMode));
    }
    std::vector<Integer> numbers = asShape(value).leaves();
    if (hasLayout(value)) {
        std::ranges::copy(asComposed(value).layout.stride().leaves(), std::back_inserter(numbers));
    }
    return answer(use, std::ranges::all_of(numbers, [](const Integer& number) { return number.isStatic(); }));
}

Term enableIf(Use& use) {
    if (!isTrue(typeAt(use, 0))) {
        return Failure{{"the condition of this enable_if is false", {}, use.span}, Failure::Cause::Assertion};
    }
    return result(use, use.templateArguments.size() > 1 ? typeAt(use, 1) : Symbol{"void"});
}

Term conditionalReturn(Use& use) {
    const bool isInAngles = use.templateArguments.size() > 0;
    const Term& condition = isInAngles ? typeAt(use, 0) : use[0];
    if (condition.failure() != nullptr) {
        return condition;
    }
    return use[use.arguments.size() - (isTrue(condition) ? 2 : 1)];
}

constexpr auto cppIntrinsicTable = std::to_array<Intrinsic>({
    {"decltype move forward", 0, 1, [](Use& use) { return use[0]; }, true},
    {"CUTE_STATIC_V", 0, 1, [](Use& use) { return asDynamic(use[0]); }, true},
    {"static_cast reinterpret_cast const_cast", 1, 1, cast, true},
    {"declval", 1, 0, [](Use& use) { return typeAt(use, 0); }},
    {"sizeof", 0, 1, sizeOf},
    {"sizeof...", 0, 1, [](Use& use) { return asSize(std::ssize(itemsOf(use[0]))); }},
    {"is_same is_same_v is_any_of is_any_of_v", 2, 0, isAnyOf},
    {"is_static is_static_v", 1, 0, isStatic},
    {"is_constant is_constant_v", 2, 0,
     [](Use& use) {
         const Integer* const number = typeAt(use, 1).integer();
         return answer(use, number != nullptr && number->isStatic(asInteger(asValue(typeAt(use, 0))).value()));
     }},
    {"is_void is_void_v", 1, 0,
     [](Use& use) { return answer(use, isSameType(typeAt(use, 0).with(Qualifiers()), Symbol{"void"})); }},
    {"is_tuple is_tuple_v", 1, 0, [](Use& use) { return answer(use, isTuple(typeAt(use, 0))); }},
    {"is_layout is_layout_v", 1, 0,
     [](Use& use) { return answer(use, typeAt(use, 0).get<ComposedLayout>() != nullptr); }},
    {"void_t", 0, 0, [](Use&) -> Term { return Symbol{"void"}; }},
    {"enable_if enable_if_t", 1, 0, enableIf},
    {"remove_cv remove_cv_t remove_const remove_const_t remove_reference remove_reference_t remove_cvref "
     "remove_cvref_t decay decay_t",
     1, 0, unqualifiedType},
    {"remove_pointer remove_pointer_t", 1, 0,
     [](Use& use) {
         const auto* const pointer = typeAt(use, 0).get<Iterator>();
         return result(use, pointer != nullptr ? Term(elementTypeOf(*pointer)).with(typeAt(use, 0).qualifiers())
                                               : typeAt(use, 0));
     }},
    {"tuple_element tuple_element_t", 2, 0,
     [](Use& use) {
         const std::optional<Term> item = itemAt(typeAt(use, 1), typeAt(use, 0));
         if (!item) {
             throw InputError("the tuple has no such element");
         }
         return result(use, *item);
     }},
    {"conditional_return", 0, 2, conditionalReturn, true},
    {"sqrt sqrtf", 0, 1, [](Use& use) { return operate(Operator::Power, use[0], Term::ofReal(0.5), use.language); }},
    {"make_tuple make_pair", 0, 0,
     [](Use& use) { return inFamily(Term::ofItems(use.arguments.terms), familyOfTuple(use)); }, true},
});

} // namespace

std::span<const Intrinsic> cppIntrinsics() {
    return cppIntrinsicTable;
}

} // namespace warplens
