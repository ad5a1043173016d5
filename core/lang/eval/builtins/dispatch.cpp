#include "core/lang/eval/builtins/dispatch.hpp"

#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/builtins/result_types.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"
#include "core/lang/library/builtin_names.hpp"

#include <fmt/core.h>

#include <algorithm>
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

std::optional<Term> failureIn(const Use& use) {
    std::optional<Term> ofTemplate = failureAmong(use.templateArguments.terms);
    std::optional<Term> ofCall = failureAmong(use.arguments.terms);
    if (ofTemplate && ofCall) {
        return failureAmong(std::vector{*ofTemplate, *ofCall});
    }
    return ofTemplate ? ofTemplate : ofCall;
}

/// In `<>` every integer is a constant, whatever the dialect.
Value constant(const Term& term) {
    const Integer* const number = term.integer();
    const Value value = asValue(term);
    return number != nullptr && number->isKnown() ? Integer(number->number(), Integer::Kind::Static, number->basis())
                                                  : value;
}

void addArguments(Call& call, const ArgumentList& arguments, bool areConstants) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Term& term = arguments.terms[i];
        call.arguments.push_back(at(arguments.spans[i], [&] { return areConstants ? constant(term) : asValue(term); }));
        call.spans.push_back(arguments.spans[i]);
        call.keywords.push_back(arguments.keywords[i]);
    }
}

Call callFor(const Use& use) {
    Call call{.name = use.name, .surroundings = use.surroundings, .path = use.path};
    for (std::size_t i = 0; i < use.templateArguments.size(); ++i) {
        call.templateArguments.push_back(
            at(use.templateArguments.spans[i], [&] { return constant(use.templateArguments.terms[i]); }));
    }
    return call;
}

Value finished(Value value, Call& call, Use& use) {
    requireModest(value);
    std::ranges::move(call.warnings, std::back_inserter(use.warnings));
    return value;
}

/// A pointer is opaque and needs no declaration, so a name that is missing will do for one.
void supplyPointer(Use& use) {
    const bool takesPointer =
        use.name.ends_with("mem_ptr") || isAmong(use.name, "make_tensor recast_ptr get_tensor allocate_tensor");
    if (takesPointer && use.arguments.size() > 0 && use[0].failure() != nullptr &&
        (use[0].failure()->cause == Failure::Cause::Missing || use.name.ends_with("_ptr")) &&
        (use.name != "make_tensor" || use.templateArguments.size() == 0)) {
        // A swizzle on byte addresses says where the pointer is.
        const auto* const layout = use.arguments.size() > 1 ? use[1].get<ComposedLayout>() : nullptr;
        const bool isShared = layout != nullptr && layout->swizzling && layout->swizzling->elementBits > 0;
        use.arguments.terms[0] = Iterator{isShared ? Iterator::Kind::Shared : Iterator::Kind::Pointer};
    }
}

/// True for the name of a function that is a type in C++, and so takes its arguments in `<>`.
bool isTypeTemplate(const Use& use) {
    return use.language == Language::Cpp && use.hasAngles && (isCapital(use.name.front()) || use.name == "tuple");
}

Term callFunction(Use& use, bool isMember) {
    supplyPointer(use);
    if (std::optional<Term> failure = failureIn(use)) {
        return *failure;
    }
    if (isAmong(use.name, "min max") && use.templateArguments.size() == 1) {
        for (Term& operand : use.arguments.terms) {
            operand = converted(operand, use.templateArguments.terms.front());
        }
    }
    Call call = callFor(use);
    const bool isType = !isMember && isTypeTemplate(use);
    addArguments(call, isType ? use.templateArguments : use.arguments, isType);
    if (!isType) {
        return typedResult(finished(invoke(call, use.language), call, use), use);
    }
    call.templateArguments.clear();
    return useValue(typedResult(finished(invoke(call, use.language), call, use), use), true, use);
}

Term callIntrinsic(const Intrinsic& intrinsic, Use& use) {
    if (use.templateArguments.size() < intrinsic.templateArguments || use.arguments.size() < intrinsic.arguments) {
        const bool lacksTemplate = use.templateArguments.size() < intrinsic.templateArguments;
        throw InputError(fmt::format(
            "{} needs {}", use.name,
            lacksTemplate ? counted(static_cast<std::int64_t>(intrinsic.templateArguments), "template argument")
                          : counted(static_cast<std::int64_t>(intrinsic.arguments), "argument")));
    }
    if (use.arguments.size() > intrinsic.maxArguments) {
        throw InputError(fmt::format("{} is understood only with {}", use.name,
                                     counted(static_cast<std::int64_t>(intrinsic.maxArguments), "argument")));
    }
    const std::optional<Term> failure = intrinsic.takesFailures ? std::nullopt : failureIn(use);
    return failure ? *failure : intrinsic.apply(use);
}

} // namespace

bool isLibraryFunction(std::string_view name, Language language) {
    return findIntrinsic(name, language) != nullptr || findFunction(name, language) != nullptr;
}

bool isLibraryNamespace(std::string_view name, Language language) {
    if (language == Language::Python) {
        return isAmong(name, "cute cutlass math nvgpu warp warpgroup cpasync tcgen05 torch functools argparse") ||
               holds(name, "utils") || name.ends_with("helpers");
    }
    return isAmong(
        name, "cute cutlass std cuda detail GMMA UMMA SM90 SM100 SM103 SM120 SPARSE BLOCKSCALED TMEM LOAD STORE UTCCP");
}

bool isPythonBuiltin(std::string_view name) {
    return isAmong(name, "abs gcd lcm") || (findIntrinsic(name, Language::Python) != nullptr && name != "get");
}

bool mayBeOfLibrary(std::string_view path, const Use& use) {
    const bool isImported = path.starts_with('.');
    const std::string_view inside = path.substr(isImported ? 1 : 0);
    const std::string_view package = inside.substr(0, inside.find('.'));
    if (use.language != Language::Python || (!isImported && package == inside) || isAmong(package, "cutlass cute")) {
        return true;
    }
    if (isAmong(package, "math torch functools argparse")) {
        const bool isFunction = isLibraryFunction(unqualified(path), use.language) && (use.isCalled || isImported);
        return !isFunction || (package == "math" && isPythonBuiltin(unqualified(path)));
    }
    // A fragment's `utils` may be CUTLASS's or its own, but CUTLASS's has only the helpers.
    const bool isOfHelpers = holds(package, "utils") || package.ends_with("helpers");
    return !isImported && (!isOfHelpers || isDslHelper(use.name) || findFunction(use.name, use.language) == nullptr);
}

std::optional<Term> useLibrary(Use& use) {
    const bool isApplied = use.isCalled || use.hasAngles;
    if (const Intrinsic* intrinsic = isApplied ? findIntrinsic(use.name, use.language) : nullptr) {
        return attempt(use.span, [&] { return callIntrinsic(*intrinsic, use); });
    }
    if (isApplied && findFunction(use.name, use.language) != nullptr) {
        return attempt(use.span, [&] { return callFunction(use, false); });
    }
    if (!isBuiltinName(use.name, use.surroundings->catalogue)) {
        return std::nullopt;
    }
    if (std::optional<Term> failure = failureAmong(use.templateArguments.terms)) {
        return failure;
    }
    const Term value = attempt(use.nameSpan, [&] {
        Call call = callFor(use);
        return typedResult(finished(builtinValue(call), call, use), use);
    });
    return useValue(value, true, use);
}

Term useMember(const Term& owner, Span ownerSpan, Use& use) {
    const Sequence* const trait = owner.sequence();
    if (use.name == "type" && use.language == Language::Cpp) {
        return trait != nullptr && trait->kind == Sequence::Kind::Trait ? trait->items.front()
                                                                        : owner.with(Qualifiers());
    }
    // What the DSL printed is followed by its own attributes, in a text that has no other sign of Python.
    use.language =
        findFunction(use.name, use.language) == nullptr && findFunction(use.name, Language::Python) != nullptr
            ? Language::Python
            : use.language;
    return attempt(use.span, [&]() -> Term {
        if (const auto* tag = owner.get<Symbol>(); tag != nullptr && findFunction(use.name, use.language) == nullptr) {
            return memberOfTag(*tag, use.name);
        }
        if (const auto* pointer = owner.get<Iterator>(); pointer != nullptr && use.name == "get") {
            // The pointer inside: without its swizzle if it has one, and else without its address space.
            Iterator inner = *pointer;
            inner.kind = std::exchange(inner.swizzle, std::nullopt) ? inner.kind : Iterator::Kind::Pointer;
            return inner;
        }
        const bool isOfTerms = use.language == Language::Python && isAmong(use.name, "bit_length get index");
        if (!isOfTerms && findFunction(use.name, use.language) == nullptr) {
            throw InputError(use.nameSpan,
                             fmt::format("{} has no member '{}'", kindOf(owner), shortened(use.name, 100)),
                             didYouMean(use.name, functionNames()));
        }
        // In Python these are attributes, so what follows in parentheses is a coordinate.
        const bool isAttribute = use.language == Language::Python && isAmong(use.name, "layout outer inner");
        ArgumentList coordinate = isAttribute ? std::exchange(use.arguments, {}) : ArgumentList();
        use.arguments.addFirst(owner, ownerSpan);
        if (isOfTerms) {
            return callIntrinsic(*findIntrinsic(use.name, use.language), use);
        }
        const Term member = callFunction(use, true);
        use.arguments = std::move(coordinate);
        return useValue(member, false, use);
    });
}

Term useValue(const Term& value, bool isType, Use& use) {
    if (use.arguments.size() == 0 || value.failure() != nullptr) {
        return value;
    }
    if (std::optional<Term> failure = failureAmong(use.arguments.terms)) {
        return *failure;
    }
    return attempt(use.span, [&]() -> Term {
        if (value.get<ElementType>() != nullptr || (isType && arithmeticTypeOf(value))) {
            return converted(use[0], value);
        }
        Call call{
            .name = use.name, .arguments = {asValue(value)}, .spans = {use.nameSpan}, .surroundings = use.surroundings};
        addArguments(call, use.arguments, false);
        return typedResultOfValue(finished(isType ? construct(call) : subscript(call), call, use), value, isType, use);
    });
}

} // namespace warplens
