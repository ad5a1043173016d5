// Python's built-in functions and `math`.

#include "core/base/words.hpp"
#include "core/lang/eval/builtins/dispatch.hpp"
#include "core/lang/eval/terms/operators.hpp"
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

Term range(Use& use) {
    const auto positional = static_cast<std::size_t>(std::ranges::count(use.arguments.keywords, std::string_view()));
    if (std::ranges::any_of(use.arguments.keywords,
                            [](std::string_view word) { return isAmong(word, "start stop step"); })) {
        throw InputError("a range is understood only with its bounds and its step in their places");
    }
    const std::int64_t end = numberOf(use[positional > 1 ? 1 : 0]);
    const std::int64_t step = positional > 2 ? numberOf(use[2]) : 1;
    std::vector<Term> items;
    for (std::int64_t at = positional > 1 ? numberOf(use[0]) : 0;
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

Term enumerated(Use& use) {
    std::vector<Term> items = itemsOf(use[0]);
    const std::int64_t first = use.arguments.size() > 1 ? numberOf(use[1]) : 0;
    for (std::size_t at = 0; at < items.size(); ++at) {
        items[at] = Term::ofItems({Integer::fixed(checkedSum(first, static_cast<std::int64_t>(at))), items[at]});
    }
    return inFamily(Term::ofItems(std::move(items)), TypeFamily::Lazy);
}

Term folded(const Use& use, Operator op, std::int64_t first) {
    Term result = use.arguments.size() > 1 ? use[1] : Integer::fixed(first);
    for (const Term& item : itemsOf(use[0])) {
        result = operate(op, result, item, python);
    }
    return result;
}

Term extreme(Use& use) {
    const std::vector<Term> items = use.arguments.size() == 1 ? itemsOf(use[0]) : use.arguments.terms;
    if (items.empty()) {
        throw InputError(std::string(use.name) + " was given nothing to choose from");
    }
    const Operator better = use.name == "min" ? Operator::Less : Operator::Greater;
    return std::ranges::min(items, [&](const Term& a, const Term& b) { return isTrue(operate(better, a, b, python)); });
}

Term logarithm(Use& use) {
    const double base = use.arguments.size() > 1 ? realOf(use[1]) : std::numbers::e;
    if (realOf(use[0]) <= 0) {
        throw InputError("only a positive number has a logarithm");
    }
    return Term::ofReal(use.name == "log2" ? std::log2(realOf(use[0])) : std::log(realOf(use[0])) / std::log(base));
}

/// `dictionary.get(key, otherwise)`, or the DSL's `cute.get(x, mode=[…])`.
Term get(Use& use) {
    if (isSequenceOf(use[0], Sequence::Kind::Dictionary)) {
        return itemAt(use[0], use[1]).value_or(use.arguments.size() > 2 ? use[2] : underscore());
    }
    Call call{.name = "get",
              .arguments = {asValue(use[0]), asValue(use[1])},
              .spans = {use.arguments.spans[0], use.arguments.spans[1]},
              .surroundings = use.surroundings};
    return invoke(call, python);
}

Term length(Use& use) {
    const bool isKeyed = isSequenceOf(use[0], Sequence::Kind::Dictionary);
    return Integer::fixed(isKeyed ? std::ssize(use[0].sequence()->items) / 2 : std::ssize(itemsOf(use[0])));
}

Term indexOf(Use& use) {
    const std::vector<Term> items = itemsOf(use[0]);
    const auto found = std::ranges::find_if(
        items, [&](const Term& item) { return isTrue(operate(Operator::Equal, item, use[1], python)); });
    if (found == items.end()) {
        throw InputError(toString(use[1]) + " is not in the tuple");
    }
    return Integer::fixed(found - items.begin());
}

/// Only for the classes that tell apart what can stand in a layout.
Term isInstance(Use& use) {
    const std::string_view name = use[1].failure() != nullptr ? unqualified(use[1].failure()->path) : "";
    const auto* const layout = use[0].get<ComposedLayout>();
    if (use[0].failure() != nullptr) {
        return use[0];
    }
    if (name == "tuple" || name == "list") {
        return truth(isTuple(use[0]) && use[0].details().family == TypeFamily::Plain &&
                         isSequenceOf(use[0], Sequence::Kind::List) == (name == "list"),
                     python);
    }
    if (name == "Layout" || name == "ComposedLayout") {
        return truth(layout != nullptr && layout->swizzling.has_value() == (name != "Layout"), python);
    }
    if (name != "Tensor" && (use[1].get<ElementType>() == nullptr || use[1].get<ElementType>()->name != "s32")) {
        throw InputError("isinstance is understood only for int, tuple, Layout, ComposedLayout and Tensor");
    }
    return truth(name == "Tensor" ? use[0].get<Tensor>() != nullptr
                                  : use[0].integer() != nullptr && use[0].integer()->isStatic(),
                 python);
}

/// What one block may use: the multiprocessor's shared memory, less the kilobyte that the driver keeps.
Term sharedCapacity(Use& use) {
    constexpr auto kilobytes = std::to_array<std::pair<std::string_view, std::int64_t>>(
        {{"sm_80 sm_87", 163}, {"sm_86 sm_89 sm_120 sm_121", 99}, {"sm_90 sm_100 sm_101 sm_103 sm_110", 227}});
    for (const auto& [targets, capacity] : kilobytes) {
        if (use[0].text() != nullptr && isAmong(*use[0].text(), targets)) {
            return Integer::fixed(capacity * 1024);
        }
    }
    throw InputError("the shared memory of " + toString(use[0]) + " is not known");
}

constexpr auto pythonIntrinsicTable = std::to_array<Intrinsic>({
    {"const_expr assume make_warp_uniform", 0, 1, [](Use& use) { return use[0]; }, true},
    {"int trunc", 0, 1, [](Use& use) { return whole(use[0], std::trunc); }},
    {"floor", 0, 1, [](Use& use) { return whole(use[0], std::floor); }},
    {"ceil", 0, 1, [](Use& use) { return whole(use[0], std::ceil); }},
    {"round", 0, 1, [](Use& use) { return whole(use[0], std::nearbyint); }, false, 1},
    {"float", 0, 1, [](Use& use) { return Term::ofReal(realOf(use[0])); }},
    {"bool", 0, 1, [](Use& use) { return truth(isTrue(use[0]), python); }},
    {"log log2", 0, 1, logarithm},
    {"sqrt", 0, 1, [](Use& use) { return Term::ofReal(std::sqrt(realOf(use[0]))); }},
    {"pow", 0, 2, [](Use& use) { return operate(Operator::Power, use[0], use[1], python); }, false, 2},
    {"divmod", 0, 2,
     [](Use& use) {
         return Term::ofItems({operate(Operator::FloorDivide, use[0], use[1], python),
                               operate(Operator::FloorRemainder, use[0], use[1], python)});
     }},
    {"bit_length", 0, 1,
     [](Use& use) -> Term {
         return Integer::fixed(
             static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(std::abs(numberOf(use[0]))))));
     }},
    {"min max", 0, 1, extreme},
    {"sum", 0, 1, [](Use& use) { return folded(use, Operator::Add, 0); }},
    {"prod", 0, 1, [](Use& use) { return folded(use, Operator::Multiply, 1); }},
    {"all", 0, 1, [](Use& use) { return truth(std::ranges::all_of(itemsOf(use[0]), isTrue), python); }},
    {"any", 0, 1, [](Use& use) { return truth(std::ranges::any_of(itemsOf(use[0]), isTrue), python); }},
    {"len", 0, 1, length},
    {"tuple list", 0, 0,
     [](Use& use) {
         return Term::ofItems(use.arguments.size() > 0 ? itemsOf(use[0]) : std::vector<Term>(),
                              use.name == "list" ? Sequence::Kind::List : Sequence::Kind::Tuple);
     }},
    {"range range_constexpr range_dynamic", 0, 1, range},
    {"reversed", 0, 1,
     [](Use& use) {
         return sliced(inFamily(Term::ofItems(itemsOf(use[0])), TypeFamily::Lazy),
                       std::vector<Term>{underscore(), underscore(), Integer::fixed(-1)});
     }},
    {"zip", 0, 1, [](Use& use) { return zipped(use.arguments.terms); }},
    {"enumerate", 0, 1, enumerated},
    {"get", 0, 2, get},
    {"index", 0, 2, indexOf, false, 2},
    {"get_smem_capacity_in_bytes", 0, 1, sharedCapacity},
    {"isinstance", 0, 2, isInstance, true},
});

} // namespace

std::span<const Intrinsic> pythonIntrinsics() {
    return pythonIntrinsicTable;
}

} // namespace warplens
