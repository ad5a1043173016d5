// Python's built-in functions and `math`.

#include "core/base/words.hpp"
#include "core/lang/eval/builtins/dispatch.hpp"
#include "core/lang/eval/terms/operators.hpp"
#include "core/lang/eval/terms/scope.hpp"
#include "core/lang/syntax/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

namespace warplens {
namespace {

constexpr Language python = Language::Python;

std::int64_t numberOf(const Term& term) {
    return asInteger(asValue(term)).value();
}

Term whole(const Term& term, double (*round)(double)) {
    return term.real() != nullptr ? Integer::fixed(truncated(round(*term.real()))) : asInteger(asValue(term));
}

Term range(CallSite& site) {
    const auto positional = static_cast<std::size_t>(std::ranges::count(site.arguments.keywords, std::string_view()));
    if (std::ranges::any_of(site.arguments.keywords,
                            [](std::string_view word) { return isAmong(word, "start stop step"); })) {
        throw InputError("a range is understood only if its bounds and its step are given by position");
    }
    const std::int64_t end = numberOf(site[positional > 1 ? 1 : 0]);
    const std::int64_t step = positional > 2 ? numberOf(site[2]) : 1;
    std::vector<Term> items;
    for (std::int64_t at = positional > 1 ? numberOf(site[0]) : 0;
         (step < 0 ? at > end : at < end) && items.size() <= maxLeaves; at = checkedSum(at, step)) {
        items.emplace_back(Integer::fixed(at));
    }
    return inFamily(Term::ofItems(std::move(items)), TypeFamily::Range);
}

Term zipped(const std::vector<Term>& sequences) {
    std::vector<std::vector<Term>> columns(sequences.size());
    std::ranges::transform(sequences, columns.begin(), itemsOf);
    const std::size_t count = std::ranges::min(columns, {}, &std::vector<Term>::size).size();
    std::vector<Term> rows;
    for (std::size_t row = 0; row < count; ++row) {
        std::vector<Term> items;
        std::ranges::transform(columns, std::back_inserter(items), [&](const auto& column) { return column[row]; });
        rows.push_back(Term::ofItems(std::move(items)));
    }
    return inFamily(Term::ofItems(std::move(rows)), TypeFamily::Lazy);
}

Term enumerated(CallSite& site) {
    std::vector<Term> items = itemsOf(site[0]);
    const std::int64_t first = site.arguments.size() > 1 ? numberOf(site[1]) : 0;
    for (std::size_t at = 0; at < items.size(); ++at) {
        items[at] = Term::ofItems({Integer::fixed(checkedSum(first, static_cast<std::int64_t>(at))), items[at]});
    }
    return inFamily(Term::ofItems(std::move(items)), TypeFamily::Lazy);
}

Term folded(const CallSite& site, Operator op, std::int64_t first) {
    Term result = site.arguments.size() > 1 ? site[1] : Integer::fixed(first);
    for (const Term& item : itemsOf(site[0])) {
        result = operate(op, result, item, python);
    }
    return result;
}

Term extreme(CallSite& site) {
    const std::vector<Term> items = site.arguments.size() == 1 ? itemsOf(site[0]) : site.arguments.terms;
    if (items.empty()) {
        throw InputError(std::string(site.name) + " was given nothing to choose from");
    }
    const Operator better = site.name == "min" ? Operator::Less : Operator::Greater;
    return std::ranges::min(items, [&](const Term& a, const Term& b) { return isTrue(operate(better, a, b, python)); });
}

Term logarithm(CallSite& site) {
    const double base = site.arguments.size() > 1 ? realOf(site[1]) : std::numbers::e;
    if (realOf(site[0]) <= 0) {
        throw InputError("only a positive number has a logarithm");
    }
    return Term::ofReal(site.name == "log2" ? std::log2(realOf(site[0])) : std::log(realOf(site[0])) / std::log(base));
}

/// Evaluates `dictionary.get(key, otherwise)`, or the DSL's `cute.get(x, mode=[…])`.
Term get(CallSite& site) {
    if (isCollectionOf(site[0], Collection::Kind::Dictionary)) {
        return itemAt(site[0], site[1]).value_or(site.arguments.size() > 2 ? site[2] : underscore());
    }
    Call call{.name = "get",
              .arguments = {asValue(site[0]), asValue(site[1])},
              .spans = {site.arguments.spans[0], site.arguments.spans[1]}};
    return invoke(call, python);
}

Term length(CallSite& site) {
    const bool isKeyed = isCollectionOf(site[0], Collection::Kind::Dictionary);
    return Integer::fixed(isKeyed ? std::ssize(site[0].collection()->items) / 2 : std::ssize(itemsOf(site[0])));
}

Term indexOf(CallSite& site) {
    const std::vector<Term> items = itemsOf(site[0]);
    const auto found = std::ranges::find_if(
        items, [&](const Term& item) { return isTrue(operate(Operator::Equal, item, site[1], python)); });
    if (found == items.end()) {
        throw InputError(toString(site[1]) + " is not in the tuple");
    }
    return Integer::fixed(found - items.begin());
}

/// Returns true if all of a class's bases are the source's own, so that no other class can claim to be one of its.
bool hasOnlyKnownBases(const Scope& type) {
    return std::ranges::all_of(
        type.bases, [](const Term& base) { return base.scope() != nullptr && hasOnlyKnownBases(*base.scope()); });
}

/// Only those classes are understood that tell apart what can stand in a layout or an option.
bool isOfBuiltInClass(const Term& term, const Term& type) {
    const std::string_view name = type.failure() != nullptr ? unqualified(type.failure()->path) : "";
    if (name == "tuple" || name == "list") {
        return isTuple(term) && term.details().family == TypeFamily::Plain &&
               isCollectionOf(term, Collection::Kind::List) == (name == "list");
    }
    if (name == "str" || name == "dict") {
        return name == "str" ? term.text() != nullptr : isCollectionOf(term, Collection::Kind::Dictionary);
    }
    if (name == "Layout" || name == "ComposedLayout") {
        const auto* const layout = term.get<ComposedLayout>();
        return layout != nullptr && layout->swizzling.has_value() == (name != "Layout");
    }
    if (name == "Pointer") {
        return term.get<Iterator>() != nullptr && term.get<Iterator>()->kind < Iterator::Kind::Coordinate;
    }
    if (name != "Tensor" && (type.get<ElementType>() == nullptr || type.get<ElementType>()->name != "s32")) {
        throw InputError("isinstance is understood only for the source's classes, int, str, tuple, list, dict, Layout, "
                         "ComposedLayout, Pointer and Tensor");
    }
    return name == "Tensor" ? term.get<Tensor>() != nullptr : term.integer() != nullptr && term.integer()->isStatic();
}

bool isInstanceOf(const Term& term, const Term& type) {
    if (type.failure() == nullptr && isTuple(type)) {
        return std::ranges::any_of(itemsOf(type), [&](const Term& one) { return isInstanceOf(term, one); });
    }
    const Scope* const object = term.scope();
    if (const Scope* const own = type.scope(); own != nullptr && own->kind == Scope::Kind::Class) {
        const bool derives = object != nullptr && object->kind == Scope::Kind::Object && object->derivesFrom(*own);
        if (derives || hasOnlyKnownBases(*own)) {
            return derives;
        }
    }
    if (object != nullptr && !hasOnlyKnownBases(*object)) {
        throw InputError("this object's class has a base that is not known");
    }
    return isOfBuiltInClass(term, type);
}

Term isInstance(CallSite& site) {
    return site[0].failure() != nullptr ? site[0] : truth(isInstanceOf(site[0], site[1]), python);
}

Term tensorMemoryColumns(CallSite& site) {
    if (site[0].text() == nullptr || !isAmong(*site[0].text(), "sm_100 sm_103 sm_120")) {
        throw InputError("the tensor memory of " + toString(site[0]) + " is not known");
    }
    return Integer::fixed(site.name == "get_max_tmem_alloc_cols" ? 512 : 32);
}

/// Returns the shared memory that one block may use, which is the multiprocessor's less the kilobyte that the driver
/// keeps.
Term sharedCapacity(CallSite& site) {
    constexpr auto kilobytes = std::to_array<std::pair<std::string_view, std::int64_t>>(
        {{"sm_80 sm_87", 163}, {"sm_86 sm_89 sm_120 sm_121", 99}, {"sm_90 sm_100 sm_101 sm_103 sm_110", 227}});
    for (const auto& [targets, capacity] : kilobytes) {
        if (site[0].text() != nullptr && isAmong(*site[0].text(), targets)) {
            return Integer::fixed(capacity * 1024);
        }
    }
    throw InputError("the shared memory of " + toString(site[0]) + " is not known");
}

constexpr auto pythonIntrinsicTable = std::to_array<Intrinsic>({
    {"const_expr assume make_warp_uniform", 0, 1, [](CallSite& site) { return site[0]; }, true},
    {"int trunc", 0, 1, [](CallSite& site) { return whole(site[0], std::trunc); }},
    {"floor", 0, 1, [](CallSite& site) { return whole(site[0], std::floor); }},
    {"ceil", 0, 1, [](CallSite& site) { return whole(site[0], std::ceil); }},
    {"round", 0, 1, [](CallSite& site) { return whole(site[0], std::nearbyint); }, false, 1},
    {"float", 0, 1, [](CallSite& site) { return Term::ofReal(realOf(site[0])); }},
    {"bool", 0, 1, [](CallSite& site) { return truth(isTrue(site[0]), python); }},
    {"log log2", 0, 1, logarithm},
    {"sqrt", 0, 1, [](CallSite& site) { return Term::ofReal(std::sqrt(realOf(site[0]))); }},
    {"pow", 0, 2, [](CallSite& site) { return operate(Operator::Power, site[0], site[1], python); }, false, 2},
    {"divmod", 0, 2,
     [](CallSite& site) {
         return Term::ofItems({operate(Operator::FloorDivide, site[0], site[1], python),
                               operate(Operator::FloorRemainder, site[0], site[1], python)});
     }},
    {"bit_length", 0, 1,
     [](CallSite& site) -> Term {
         return Integer::fixed(
             static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(std::abs(numberOf(site[0]))))));
     }},
    {"min max", 0, 1, extreme},
    {"sum", 0, 1, [](CallSite& site) { return folded(site, Operator::Add, 0); }},
    {"prod", 0, 1, [](CallSite& site) { return folded(site, Operator::Multiply, 1); }},
    {"all", 0, 1, [](CallSite& site) { return truth(std::ranges::all_of(itemsOf(site[0]), isTrue), python); }},
    {"any", 0, 1, [](CallSite& site) { return truth(std::ranges::any_of(itemsOf(site[0]), isTrue), python); }},
    {"len", 0, 1, length},
    {"tuple list", 0, 0,
     [](CallSite& site) {
         return Term::ofItems(site.arguments.size() > 0 ? itemsOf(site[0]) : std::vector<Term>(),
                              site.name == "list" ? Collection::Kind::List : Collection::Kind::Tuple);
     }},
    {"range range_constexpr range_dynamic", 0, 1, range},
    {"reversed", 0, 1,
     [](CallSite& site) {
         return sliced(inFamily(Term::ofItems(itemsOf(site[0])), TypeFamily::Lazy),
                       std::vector<Term>{underscore(), underscore(), Integer::fixed(-1)});
     }},
    {"zip", 0, 1, [](CallSite& site) { return zipped(site.arguments.terms); }},
    {"enumerate", 0, 1, enumerated},
    {"get", 0, 2, get},
    {"index", 0, 2, indexOf, false, 2},
    {"get_smem_capacity_in_bytes", 0, 1, sharedCapacity},
    {"get_max_tmem_alloc_cols get_min_tmem_alloc_cols", 0, 1, tensorMemoryColumns},
    {"isinstance", 0, 2, isInstance, true},
});

} // namespace

std::span<const Intrinsic> pythonIntrinsics() {
    return pythonIntrinsicTable;
}

} // namespace warplens
