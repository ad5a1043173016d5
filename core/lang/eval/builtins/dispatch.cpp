#include "core/lang/eval/builtins/dispatch.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/builtins/result_types.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"
#include "core/lang/library/builtin_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace warplens {
namespace {

const Intrinsic* findIntrinsic(std::string_view name, Language language) {
    using Index = std::unordered_map<std::string_view, const Intrinsic*>;
    const auto indexOf = [](std::span<const Intrinsic> table) {
        Index index;
        for (const Intrinsic& intrinsic : table) {
            for (const std::string_view spelling : split(intrinsic.names, " ")) {
                index.emplace(spelling, &intrinsic);
            }
        }
        return index;
    };
    static const Index ofCpp = indexOf(cppIntrinsics());
    static const Index ofPython = indexOf(pythonIntrinsics());
    const Index& index = language == Language::Python ? ofPython : ofCpp;
    const auto found = index.find(name);
    return found == index.end() ? nullptr : found->second;
}

std::optional<Term> failureIn(const CallSite& site) {
    std::optional<Term> ofTemplate = failureAmong(site.templateArguments.terms);
    std::optional<Term> ofCall = failureAmong(site.arguments.terms);
    if (ofTemplate && ofCall) {
        return failureAmong(std::vector{*ofTemplate, *ofCall});
    }
    return ofTemplate ? ofTemplate : ofCall;
}

/// Appends the items of `terms`, looking inside those tuples that are not CuTe's because an item has no value.
void collectLeaves(std::span<const Term> terms, std::vector<Term>& leaves) {
    for (const Term& term : terms) {
        if (isCollectionOf(term, Collection::Kind::Tuple) && term.failure() == nullptr) {
            collectLeaves(term.collection()->items, leaves);
        } else {
            leaves.push_back(term);
        }
    }
}

Term withQuestionMarks(const Term& term) {
    if (term.failure() != nullptr) {
        return Term(Integer::unknown()).with(NumberType::EitherSign);
    }
    if (!isCollectionOf(term, Collection::Kind::Tuple)) {
        return term;
    }
    std::vector<Term> items = term.collection()->items;
    std::ranges::transform(items, items.begin(), withQuestionMarks);
    return Term::ofItems(std::move(items));
}

/// Runs `apply` with `?` in place of each argument that is a run-time integer without a value. If the result is only
/// another such integer, it is the failure again, which knows what the user could supply.
template <class Apply>
Term withUnknowns(CallSite& site, const LibraryContext& context, const Apply& apply) {
    std::vector<Term> leaves;
    collectLeaves(site.arguments.terms, leaves);
    const std::optional<Term> failure = integerFailureAmong(leaves);
    if (!failure || failure->failure()->runTimeNames.empty() || !context.noteUnknown) {
        return apply();
    }
    for (Term& argument : site.arguments.terms) {
        argument = withQuestionMarks(argument);
    }
    Term result = attempt(site.span, apply);
    if (result.failure() != nullptr) {
        return failureAmong({&*failure, 1}).value_or(result);
    }
    if (result.integer() != nullptr && !result.integer()->isKnown() && result.integer()->basis().empty()) {
        return *failure;
    }
    context.noteUnknown(*failure->failure());
    return result;
}

/// Converts a template argument. In `<>` every integer is static, whatever the dialect.
Value constant(const Term& term) {
    const Integer* const number = term.integer();
    const Value value = asValue(term);
    return number != nullptr && number->isKnown() ? Integer(number->number(), Integer::Kind::Static, number->basis())
                                                  : value;
}

void addArguments(Call& call, const ArgumentList& arguments, bool areConstants) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Term& term = arguments.terms[i];
        if (isAmong(arguments.keywords[i], "loc ip")) {
            continue; // They tell the DSL only where to put the operation in its IR.
        }
        call.arguments.push_back(at(arguments.spans[i], [&] { return areConstants ? constant(term) : asValue(term); }));
        call.spans.push_back(arguments.spans[i]);
        call.keywords.push_back(arguments.keywords[i]);
    }
}

Call callFor(const CallSite& site, const LibraryContext& context) {
    Call call{.name = site.name, .context = &context, .path = site.path};
    for (std::size_t i = 0; i < site.templateArguments.size(); ++i) {
        call.templateArguments.push_back(
            at(site.templateArguments.spans[i], [&] { return constant(site.templateArguments.terms[i]); }));
    }
    return call;
}

Value finished(Value value, Call& call, CallSite& site) {
    requireWithinLimits(value);
    std::ranges::move(call.warnings, std::back_inserter(site.warnings));
    return value;
}

/// Replaces an undeclared pointer argument by a null pointer. A pointer is opaque, so it needs no declaration.
void supplyPointer(CallSite& site) {
    const bool takesPointer =
        site.name.ends_with("mem_ptr") || isAmong(site.name, "make_tensor recast_ptr get_tensor allocate_tensor");
    if (takesPointer && site.arguments.size() > 0 && site[0].failure() != nullptr &&
        (site[0].failure()->cause == Failure::Cause::Missing || site.name.ends_with("_ptr")) &&
        (site.name != "make_tensor" || site.templateArguments.size() == 0)) {
        // A swizzle on byte addresses implies that the pointer is in shared memory.
        const auto* const layout = site.arguments.size() > 1 ? site[1].get<ComposedLayout>() : nullptr;
        const bool isShared = layout != nullptr && layout->swizzling && layout->swizzling->elementBits > 0;
        site.arguments.terms[0] = Iterator{isShared ? Iterator::Kind::Shared : Iterator::Kind::Pointer};
    }
}

/// Returns true for the name of a function that is a type in C++, and so takes its arguments in `<>`.
bool isTypeTemplate(const CallSite& site) {
    return site.language == Language::Cpp && site.hasAngles && (isCapital(site.name.front()) || site.name == "tuple");
}

Term callFunction(CallSite& site, bool isMember, const LibraryContext& context) {
    supplyPointer(site);
    if (std::optional<Term> failure = failureIn(site)) {
        return *failure;
    }
    if (site.name == "get" && site.templateArguments.size() == 1 && site.arguments.size() == 1 &&
        isCollectionOf(site[0], Collection::Kind::Tuple)) {
        const std::vector<Term>& items = site[0].collection()->items;
        const std::size_t mode = callFor(site, context).templateMode(0);
        if (mode >= items.size()) {
            throwNoSuchMode(mode, items.size());
        }
        return items[mode];
    }
    if (isAmong(site.name, "min max") && site.templateArguments.size() == 1) {
        for (Term& operand : site.arguments.terms) {
            operand = converted(operand, site.templateArguments.terms.front());
        }
    }
    Call call = callFor(site, context);
    const bool isType = !isMember && isTypeTemplate(site);
    addArguments(call, isType ? site.templateArguments : site.arguments, isType);
    if (!isType) {
        std::vector results{typedResult(finished(invoke(call, site.language), call, site), site)};
        for (const Value& further : call.furtherResults) {
            results.push_back(typedResult(further, site));
        }
        return results.size() == 1 ? results.front() : Term::ofItems(std::move(results));
    }
    call.templateArguments.clear();
    if (site.isCalled && site.arguments.size() == 0 && site.name.starts_with("TagToStride")) {
        // Braces make a value of the type, in which the run-time strides are 0.
        return invoke(call, site.language).as<IntTuple>().map([](const Integer& stride) {
            return stride.isKnown() ? stride : Integer::dynamic(0);
        });
    }
    return callValue(typedResult(finished(invoke(call, site.language), call, site), site), true, site, context);
}

Term callIntrinsic(const Intrinsic& intrinsic, CallSite& site) {
    if (site.templateArguments.size() < intrinsic.templateArguments || site.arguments.size() < intrinsic.arguments) {
        const bool lacksTemplate = site.templateArguments.size() < intrinsic.templateArguments;
        throw InputError(fmt::format(
            "{} needs {}", site.name,
            lacksTemplate ? counted(static_cast<std::int64_t>(intrinsic.templateArguments), "template argument")
                          : counted(static_cast<std::int64_t>(intrinsic.arguments), "argument")));
    }
    if (site.arguments.size() > intrinsic.maxArguments) {
        throw InputError(fmt::format("{} is understood only with {}", site.name,
                                     counted(static_cast<std::int64_t>(intrinsic.maxArguments), "argument")));
    }
    const std::optional<Term> failure = intrinsic.takesFailures ? std::nullopt : failureIn(site);
    return failure ? *failure : intrinsic.apply(site);
}

Term applyValue(const Term& value, bool isType, CallSite& site, const LibraryContext& context) {
    if (std::optional<Term> failure = failureAmong(site.arguments.terms)) {
        return *failure;
    }
    return attempt(site.span, [&]() -> Term {
        if (const auto* type = value.get<ElementType>();
            type != nullptr && isAmong(type->cppName, "int2 int4 uint2 uint4") && site.arguments.size() > 1) {
            const Term part =
                Term(Integer::dynamic(0)).with(type->cppName.front() == 'u' ? NumberType::Unsigned : NumberType::Int);
            std::vector<Term> parts(site.arguments.size(), part);
            std::ranges::transform(site.arguments.terms, parts.begin(),
                                   [&](const Term& given) { return converted(asDynamic(given), part); });
            return Term::ofItems(std::move(parts));
        }
        if (value.get<ElementType>() != nullptr || (isType && arithmeticTypeOf(value))) {
            return converted(site[0], value);
        }
        if (const auto* tag = value.get<Symbol>(); tag != nullptr && tag->name == "Repetition") {
            return memberOfTag(*tag, fmt::format("x{}", asInteger(asValue(site[0])).value()));
        }
        if (const auto* tag = value.get<Symbol>();
            tag != nullptr && tag->name == "Major" && site[0].text() != nullptr) {
            return memberOfTag(*tag, uppercase(*site[0].text()));
        }
        Call call{.name = site.name, .arguments = {asValue(value)}, .spans = {site.nameSpan}, .context = &context};
        addArguments(call, site.arguments, false);
        return typedResultOfValue(finished(isType ? construct(call) : subscript(call), call, site), value, isType,
                                  site);
    });
}

/// Evaluates a method of a pointer that gives a pointer. Returns nothing for any other member or owner.
std::optional<Iterator> pointerFrom(const Term& owner, std::string_view method) {
    const auto* const pointer = owner.get<Iterator>();
    if (pointer == nullptr || !isAmong(method, "data begin data_ptr get")) {
        return std::nullopt;
    }
    Iterator inner = *pointer; // An array is held as a pointer to its elements.
    if (method == "get") {
        // `get()` unwraps one layer of a pointer: its swizzle if it has one, and else its address space.
        inner.kind = std::exchange(inner.swizzle, std::nullopt) ? inner.kind : Iterator::Kind::Pointer;
    }
    return inner;
}

} // namespace

bool isLibraryFunction(std::string_view name, Language language) {
    return findIntrinsic(name, language) != nullptr || findFunction(name, language) != nullptr;
}

bool isPythonBuiltin(std::string_view name) {
    return isAmong(name, "abs gcd lcm") || (findIntrinsic(name, Language::Python) != nullptr && name != "get");
}

std::optional<Term> callLibrary(CallSite& site, const LibraryContext& context) {
    const bool isApplied = site.isCalled || site.hasAngles;
    if (const Intrinsic* intrinsic = isApplied ? findIntrinsic(site.name, site.language) : nullptr) {
        const auto apply = [&] { return attempt(site.span, [&] { return callIntrinsic(*intrinsic, site); }); };
        return site.name == "make_tuple" ? withUnknowns(site, context, apply) : apply();
    }
    if (isApplied && findFunction(site.name, site.language) != nullptr) {
        return withUnknowns(site, context,
                            [&] { return attempt(site.span, [&] { return callFunction(site, false, context); }); });
    }
    if (!isBuiltinName(site.name, context.catalogue)) {
        return std::nullopt;
    }
    if (std::optional<Term> failure = failureAmong(site.templateArguments.terms)) {
        return failure;
    }
    const Term value = attempt(site.nameSpan, [&] {
        Call call = callFor(site, context);
        return typedResult(finished(builtinValue(call), call, site), site);
    });
    return callValue(value, true, site, context);
}

Term callMember(const Term& owner, Span ownerSpan, CallSite& site, const LibraryContext& context) {
    const Collection* const trait = owner.collection();
    // In the DSL, the type of a pointer has the pointer's own attributes.
    if (site.name == "type" && (site.language == Language::Cpp || owner.get<Iterator>() != nullptr)) {
        return trait != nullptr && trait->kind == Collection::Kind::Trait ? trait->items.front()
                                                                          : owner.with(Qualifiers());
    }
    // Output of the DSL may be followed by the DSL's attributes, even if the text has no other sign of Python.
    site.language =
        findFunction(site.name, site.language) == nullptr && findFunction(site.name, Language::Python) != nullptr
            ? Language::Python
            : site.language;
    return attempt(site.span, [&]() -> Term {
        if (const auto* tag = owner.get<Symbol>();
            tag != nullptr && findFunction(site.name, site.language) == nullptr) {
            return memberOfTag(*tag, site.name);
        }
        if (const auto* type = owner.get<ElementType>();
            type != nullptr && site.name == "inf" && isAmong(type->name, "f16 bf16 f32 f64")) {
            return Term::ofReal(std::numeric_limits<double>::infinity());
        }
        if (const std::optional<Iterator> pointer = pointerFrom(owner, site.name)) {
            return *pointer;
        }
        const bool isOfTerms = site.language == Language::Python && isAmong(site.name, "bit_length get index");
        if (!isOfTerms && findFunction(site.name, site.language) == nullptr) {
            Failure lacking{
                {fmt::format("{} has no member '{}'", kindOf(owner), shortened(site.name, 100)), {}, site.nameSpan}};
            lacking.unknownMember = site.name;
            return lacking;
        }
        // In Python these are attributes, so what follows in parentheses is a coordinate.
        const bool isAttribute = site.language == Language::Python && isAmong(site.name, "layout outer inner");
        ArgumentList coordinate = isAttribute ? std::exchange(site.arguments, {}) : ArgumentList();
        site.arguments.addFirst(owner, ownerSpan);
        if (isOfTerms) {
            return callIntrinsic(*findIntrinsic(site.name, site.language), site);
        }
        const Term member = withUnknowns(site, context, [&] { return callFunction(site, true, context); });
        site.arguments = std::move(coordinate);
        return callValue(member, false, site, context);
    });
}

Term callValue(const Term& value, bool isType, CallSite& site, const LibraryContext& context) {
    if (site.arguments.size() == 0 || value.failure() != nullptr) {
        return value;
    }
    const auto apply = [&] { return applyValue(value, isType, site, context); };
    // A cast of a run-time integer is one too.
    const auto* const type = value.get<ElementType>();
    if (type != nullptr && type->one == 1 && type->bits >= 16 && site[0].failure() != nullptr) {
        return integerFailureAmong(site.arguments.terms).value_or(site[0]);
    }
    return type != nullptr ? apply() : withUnknowns(site, context, apply);
}

} // namespace warplens
