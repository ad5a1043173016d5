#include "core/functions/function.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace warplens {
namespace {

const std::map<std::string_view, const Function*>& functionsByName() {
    static const auto byName = [] {
        std::map<std::string_view, const Function*> all;
        for (const auto topic : {tupleFunctions(), layoutFunctions(), algebraFunctions(), tensorFunctions(),
                                 mmaFunctions(), copyFunctions()}) {
            for (const Function& function : topic) {
                for (const std::string_view name : split(function.names, " ")) {
                    all.emplace(name, &function);
                }
            }
        }
        return all;
    }();
    return byName;
}

} // namespace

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

const Function* findFunction(std::string_view name) {
    const auto found = functionsByName().find(name);
    return found == functionsByName().end() ? nullptr : found->second;
}

std::vector<std::string_view> functionNames() {
    std::vector<std::string_view> names;
    for (const auto& [name, function] : functionsByName()) {
        names.push_back(name);
    }
    return names;
}

Value invoke(const Function& function, Call& call) {
    const std::vector<std::string_view> parameters = split(function.parameters, ", ");
    const auto required = std::ranges::count_if(
        parameters, [](std::string_view name) { return !name.starts_with('[') && !name.ends_with("..."); });
    if (std::ssize(call.arguments) < required ||
        (call.arguments.size() > parameters.size() && !function.parameters.ends_with("..."))) {
        throw InputError(fmt::format("{} takes ({}), but was given {}", call.name, function.parameters,
                                     counted(std::ssize(call.arguments), "argument")));
    }
    return function.apply(call);
}

} // namespace warplens
