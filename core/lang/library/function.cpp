#include "core/lang/library/function.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace warplens {
namespace {

struct Overload {
    const Function* function = nullptr;
    std::vector<std::string_view> parameters;
};

using Index = std::unordered_map<std::string_view, std::vector<Overload>>;

Index indexOf(std::initializer_list<std::span<const Function>> topics) {
    Index index;
    for (const std::span<const Function> topic : topics) {
        for (const Function& function : topic) {
            for (const std::string_view name : split(function.names, " ")) {
                index[name].push_back({&function, split(function.parameters, ", ")});
            }
        }
    }
    return index;
}

const Index& indexFor(Language language) {
    static const Index common =
        indexOf({profileFunctions(), comparisonFunctions(), tmemFunctions(), scaleFunctions(), cutlassTypes(),
                 numberFunctions(), tupleFunctions(), layoutFunctions(), algebraFunctions(), tensorFunctions(),
                 mmaFunctions(), copyFunctions(), tmaFunctions(), selectorFunctions(), translationFunctions()});
    static const Index dsl = indexOf({dslProfileFunctions(), dslTmemFunctions(), dslScaleFunctions(), dslFunctions(),
                                      dslTmaFunctions(), dslOperations(), dslSharedLayouts(), gluonFunctions()});
    return language == Language::Python ? dsl : common;
}

std::span<const Overload> overloadsOf(std::string_view name, Language language) {
    const Index& index = indexFor(language);
    if (const auto found = index.find(name); found != index.end()) {
        return found->second;
    }
    return language == Language::Python ? overloadsOf(name, Language::Cpp) : std::span<const Overload>();
}

/// Puts the keyword arguments in their places, with None in any gaps. Gives what is wrong with the call, if anything.
std::string arrange(Call& call, const Overload& overload) {
    const std::vector<std::string_view>& parameters = overload.parameters;
    const auto isRequired = [](std::string_view name) { return !name.starts_with('[') && !name.ends_with("..."); };
    const auto given = std::ssize(call.arguments);
    const auto positional = std::ranges::find_if(call.keywords, [](std::string_view word) { return !word.empty(); }) -
                            call.keywords.begin();
    auto required = std::ranges::count_if(parameters, isRequired);
    if (positional < std::ssize(call.keywords)) {
        const Call named = call;
        call.arguments.erase(call.arguments.begin() + positional, call.arguments.end());
        for (auto i = static_cast<std::size_t>(positional); i < named.arguments.size(); ++i) {
            const auto place = std::ranges::find_if(parameters, [&](std::string_view name) {
                return std::ranges::count(split(name, "[]|"), named.keywords[i]) > 0;
            });
            const auto index = static_cast<std::size_t>(place - parameters.begin());
            if (place == parameters.end() || place - parameters.begin() < positional) {
                return fmt::format("{} argument '{}'", place == parameters.end() ? "an" : "a second",
                                   named.keywords[i]);
            }
            required += isRequired(*place) ? 0 : 1;
            call.arguments.resize(std::max(call.arguments.size(), index + 1), underscore());
            call.spans.resize(std::max(call.spans.size(), index + 1), named.spans[i]);
            call.arguments[index] = named.arguments[i];
            call.spans[index] = named.spans[i];
        }
        call.keywords.clear();
    }
    const bool takesMore = overload.function->parameters.ends_with("...");
    return given < required || (call.arguments.size() > parameters.size() && !takesMore) ? counted(given, "argument")
                                                                                         : "";
}

} // namespace

bool Call::isGiven(std::size_t index) const {
    const auto* const tiler = has(index) ? arguments[index].get<Tiler>() : nullptr;
    return has(index) && (tiler == nullptr || !isUnderscore(*tiler));
}

Value Call::forward(std::string_view function, std::vector<Value> with, std::vector<Value> inAngles) {
    Call inner{function, std::move(inAngles), std::move(with), spans, {}, context};
    inner.spans.resize(inner.arguments.size(), spans.empty() ? Span() : spans.back());
    Value value = invoke(inner, Language::Cpp);
    std::ranges::move(inner.warnings, std::back_inserter(warnings));
    return value;
}

Integer Call::integer(std::size_t index) const {
    return read(index, asInteger);
}

const IntTuple& Call::tuple(std::size_t index) const {
    return as<IntTuple>(index);
}

Tiler Call::tiler(std::size_t index) const {
    return read(index, asTiler);
}

const Layout& Call::layout(std::size_t index) const {
    return read(index, asLayout);
}

const Layout& Call::inner(std::size_t index) const {
    return read(index, asComposed).layout;
}

Tensor Call::tensor(std::size_t index) const {
    return read(index, asTensor);
}

Value Call::restFrom(std::size_t first) const {
    return arguments.size() == first + 1
               ? arguments[first]
               : tupleOf({arguments.begin() + static_cast<std::ptrdiff_t>(first), arguments.end()});
}

const Value& Call::templateArgument(std::size_t index) const {
    if (index >= templateArguments.size()) {
        throw InputError(
            fmt::format("{} needs {} in <>", name, counted(static_cast<std::int64_t>(index) + 1, "template argument")));
    }
    return templateArguments[index];
}

std::int64_t Call::templateNumber(std::size_t index) const {
    return asInteger(templateArgument(index)).value();
}

std::size_t Call::templateMode(std::size_t index, std::optional<std::size_t> ifMinusOne) const {
    const std::int64_t number = templateNumber(index);
    if (number == -1 && ifMinusOne) {
        return *ifMinusOne;
    }
    if (number < 0 || static_cast<std::size_t>(number) > maxLeaves) {
        throw InputError(fmt::format("{} takes a number from 0 to {} here, not {}", name, maxLeaves, number));
    }
    return static_cast<std::size_t>(number);
}

void Call::warn(const std::optional<Diagnostic>& warning) {
    if (warning) {
        warnings.push_back(*warning);
    }
}

const Function* findFunction(std::string_view name, Language language) {
    const std::span<const Overload> overloads = overloadsOf(name, language);
    return overloads.empty() ? nullptr : overloads.front().function;
}

bool isDslHelper(std::string_view name) {
    static const Index helpers =
        indexOf({dslOperations(), dslSharedLayouts(), dslTmaFunctions(), dslTmemFunctions(), dslScaleFunctions()});
    return helpers.contains(name);
}

std::string_view gluonFunctionName(std::string_view name) {
    for (const std::span<const Function> topic : {gluonFunctions(), translationFunctions()}) {
        for (const Function& function : topic) {
            if (unqualified(function.names) == name) {
                return function.names;
            }
        }
    }
    return {};
}

std::vector<std::string_view> functionNames() {
    std::vector<std::string_view> names;
    for (const Language language : {Language::Cpp, Language::Python}) {
        for (const auto& [name, overloads] : indexFor(language)) {
            if (language == Language::Cpp || !indexFor(Language::Cpp).contains(name)) {
                names.push_back(name);
            }
        }
    }
    std::ranges::sort(names);
    return names;
}

Value invoke(Call& call, Language language) {
    const std::span<const Overload> overloads = overloadsOf(call.name, language);
    std::string fault;
    std::vector<std::string> forms;
    for (const Overload& overload : overloads) {
        std::optional<Call> spare = overloads.size() > 1 ? std::optional(call) : std::nullopt;
        fault = arrange(call, overload);
        if (fault.empty() && (overload.function->fits == nullptr || overload.function->fits(call))) {
            return overload.function->apply(call);
        }
        forms.push_back(fmt::format("({})", overload.function->parameters));
        call = std::move(spare).value_or(call);
    }
    throw InputError(fmt::format("{} takes {}, but was given {}", call.name, join(forms, " or "),
                                 fault.empty() ? "other arguments" : fault));
}

} // namespace warplens
