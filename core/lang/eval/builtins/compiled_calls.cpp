#include "core/lang/eval/builtins/compiled_calls.hpp"

#include "core/lang/eval/builtins/host_tensors.hpp"

#include <algorithm>

namespace warplens {
namespace {

/// Returns an argument as the compiled function sees it. A tuple of zeros only holds the place of sizes.
Term atRunTime(const Term& argument, Span span) {
    if (argument.details().family == TypeFamily::Torch) {
        return attempt(span, [&] { return withDynamicLayout(argument); });
    }
    const auto* const numbers = argument.get<IntTuple>();
    if (numbers == nullptr || (numbers->isLeaf() && argument.hasDetails())) {
        return argument;
    }
    const auto isZero = [](const Integer& number) { return number.isKnown() && number.number() == 0; };
    const bool isPlaceholder = !numbers->isLeaf() && std::ranges::all_of(numbers->leaves(), isZero);
    return numbers->map([&](const Integer& number) {
        return number.isKnown() && !isPlaceholder ? Integer::dynamic(number.number()) : Integer::unknown();
    });
}

/// Returns true if `function` is known to take its argument at `position`, or with `keyword`, at run time.
bool takesAtRunTime(const Term& function, std::size_t position, std::string_view keyword) {
    const OverloadSet* overloads = function.callable() != nullptr ? function.callable()->overloads : nullptr;
    overloads = function.scope() != nullptr ? methodOf(*function.scope(), "__call__") : overloads;
    if (overloads == nullptr) {
        return false;
    }
    const std::vector<Parameter>& parameters = overloads->definitions.front()->signature->parameters;
    position += function.scope() != nullptr || function.callable()->self != nullptr ? 1 : 0;
    const auto parameter = std::ranges::find_if(parameters, [&](const Parameter& one) {
        return keyword.empty() ? &one == parameters.data() + std::min(position, parameters.size())
                               : one.name == keyword;
    });
    return parameter != parameters.end() && !parameter->isPack && !parameter->isConstant;
}

} // namespace

Term compiledCall(Interpreter& interpreter, const CallSite& site, Environment env) {
    CallSite traced = site;
    traced.arguments = {};
    for (std::size_t i = 1; i < site.arguments.size(); ++i) {
        const std::string_view keyword = site.arguments.keywords[i];
        traced.arguments.add(takesAtRunTime(site[0], i - 1, keyword) ? atRunTime(site[i], site.arguments.spans[i])
                                                                     : site[i],
                             site.arguments.spans[i], keyword);
    }
    return interpreter.names().applied(site[0], false, traced, env);
}

} // namespace warplens
