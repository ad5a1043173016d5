#include "core/kernel/frontend/calls.hpp"

#include "core/kernel/frontend/host_code.hpp"
#include "core/lang/syntax/cpp_parser.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::frontend {
namespace {

/// How many tokens at the start make a `<<<`, which an editor may have turned into `<< <`. It is 0 if they make none.
std::size_t lengthOfChevrons(TokenSpan tokens) {
    if (tokens.size() > 1 && tokens[0].is("<<") && tokens[1].is("<")) {
        return 2;
    }
    return tokens.front().is("<<<") ? 1 : 0;
}

/// The tokens up to the `>>>` that comes before the kernel's arguments.
TokenSpan configurationIn(TokenSpan tokens) {
    for (std::size_t at = 0; at + 3 < tokens.size() && !tokens[at].is(";"); at = closing(tokens, at) + 1) {
        if (tokens[at].is(">") && tokens[at + 1].is(">") && tokens[at + 2].is(">") && tokens[at + 3].is("(")) {
            return tokens.first(at);
        }
    }
    return {};
}

/// Finds which of `kernels` is meant by the name at the end of `tokens`, when it is looked up from inside `scope`.
std::string kernelMeantBy(TokenSpan tokens, std::string scope, std::span<const std::string> kernels) {
    std::string name(tokens.back().text);
    for (; tokens.size() > 2 && tokens[tokens.size() - 2].is("::") && tokens[tokens.size() - 3].kind == TokenKind::Name;
         tokens = tokens.first(tokens.size() - 2)) {
        name = fmt::format("{}::{}", tokens[tokens.size() - 3].text, name);
    }
    while (!scope.empty() && std::ranges::count(kernels, scope + name) == 0) {
        scope.resize(scope.size() - 2);
        scope.resize(scope.rfind(':') + 1);
    }
    if (std::ranges::count(kernels, scope + name) > 0) {
        return scope + name;
    }
    const auto isIt = [&](const std::string& kernel) { return kernel.ends_with("::" + name); };
    return std::ranges::count_if(kernels, isIt) == 1 ? *std::ranges::find_if(kernels, isIt) : "";
}

/// The tokens inside the bracket at `open`. There are none if that is past the end.
TokenSpan insideOf(TokenSpan tokens, std::size_t open) {
    return open + 1 < tokens.size() ? tokens.subspan(open + 1, std::max(closing(tokens, open), open + 1) - open - 1)
                                    : TokenSpan();
}

/// The end of the value that was last given to the variable whose name is just before `end`. It is 0 if there is none.
std::size_t endOfValueOf(TokenSpan tokens, std::size_t end) {
    for (std::size_t at = end - 1; at-- > 0;) {
        if (tokens[at].is(tokens[end - 1].text) && tokens[at + 1].is("=")) {
            const TokenSpan rest = tokens.subspan(at, end - at);
            return at + (std::ranges::find_if(rest, [](const Token& token) { return token.is(";"); }) - rest.begin());
        }
    }
    return 0;
}

/// The index of the `(` that follows the name at `at` and its template arguments. It is 0 if there is none.
std::size_t openingAfter(TokenSpan tokens, std::size_t at) {
    int angles = 0;
    for (++at; at < tokens.size() && !tokens[at].is(";") && (angles > 0 || tokens[at].is("<"));
         at = closing(tokens, at) + 1) {
        angles += static_cast<int>(tokens[at].is("<")) - static_cast<int>(tokens[at].is(">"));
    }
    return at < tokens.size() && tokens[at].is("(") ? at : 0;
}

std::optional<Call> firstCallIn(TokenSpan tokens, std::string_view name) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const bool isNamed = tokens[at].is(name) && (at == 0 || !isAny(tokens[at - 1], ". ->"));
        if (const std::size_t open = isNamed ? openingAfter(tokens, at) : 0; open > 0) {
            return Call{tokens.subspan(at, open - at), {}, insideOf(tokens, open), tokens[at].span.begin};
        }
    }
    return std::nullopt;
}

ParameterTokens parameterIn(TokenSpan tokens) {
    tokens = {tokens.begin(), std::ranges::find_if(tokens, [](const Token& token) { return token.is("="); })};
    const auto end = std::ranges::find_if(tokens, [](const Token& token) { return token.is("["); });
    const bool isNamed = end - tokens.begin() > 1 && (end - 1)->kind == TokenKind::Name;
    return {tokens, isNamed ? &*(end - 1) : nullptr};
}

} // namespace

std::vector<KernelLaunch> launchesIn(const TranslationUnit& unit, std::span<const std::string> kernels) {
    std::vector<KernelLaunch> launches;
    for (const Declaration& caller : declarationsIn(unit.tokens())) {
        const TokenSpan tokens = caller.tokens;
        const auto launchEndingAt = [&](std::size_t end) {
            const std::size_t name = end > 0 ? beforeTemplateArguments(tokens, end) : 0;
            return name > 0 ? KernelLaunch{kernelMeantBy(tokens.first(name), caller.scope, kernels),
                                           {tokens.subspan(name - 1, end - name + 1)}}
                            : KernelLaunch();
        };
        for (std::size_t at = 1; at < tokens.size(); ++at) {
            const std::size_t chevrons = lengthOfChevrons(tokens.subspan(at));
            KernelLaunch launch = launchEndingAt(chevrons > 0 ? at : 0);
            if (launch.kernel.empty() && launch.call.callee.size() == 1) {
                launch = launchEndingAt(endOfValueOf(tokens, at));
            }
            if (!launch.kernel.empty()) {
                launch.call.configuration = configurationIn(tokens.subspan(at + chevrons));
                launch.call.arguments = insideOf(tokens, at + chevrons + launch.call.configuration.size() + 3);
                launch.call.position = tokens[at].span.begin;
                launches.push_back(std::move(launch));
            }
        }
    }
    return launches;
}

std::vector<Node> expressionsIn(TokenSpan list) {
    std::vector<Token> tokens{{TokenKind::Symbol, "{"}};
    tokens.insert(tokens.end(), list.begin(), list.end());
    tokens.insert(tokens.end(), {Token{TokenKind::Symbol, "}"}, Token{.startsLine = true}});
    try {
        return parseCppExpression(tokens).children;
    } catch (const InputError&) {
        return {};
    }
}

Functions::Functions(const TranslationUnit& unit) : m_declarations(declarationsIn(unit.tokens())) {
    std::erase_if(m_declarations, [](const Declaration& one) { return one.function.empty(); });
}

const Declaration* Functions::around(std::size_t position) const {
    const auto found = std::ranges::find_if(
        m_declarations, [&](const Declaration& one) { return !one.body.empty() && isIn(position, spanOf(one.body)); });
    return found != m_declarations.end() ? &*found : nullptr;
}

const Declaration* Functions::kernelNamed(std::string_view name) const {
    const auto found = std::ranges::find_if(m_declarations, [&](const Declaration& one) {
        return one.tokens.back().is("}") && one.scope + std::string(one.function) == name && one.has("__global__");
    });
    return found != m_declarations.end() ? &*found : nullptr;
}

std::optional<Call> Functions::firstCallOf(const Declaration& function) const {
    for (const bool isMain : {true, false}) {
        for (const Declaration& caller : m_declarations) {
            const bool isWanted = (caller.function == "main") == isMain && caller.function != function.function;
            if (const std::optional<Call> call = firstCallIn(isWanted ? caller.body : TokenSpan(), function.function)) {
                return call;
            }
        }
    }
    for (const Declaration& one : m_declarations) {
        const bool instantiates = one.tokens.front().is("template") && !one.tokens[1].is("<");
        if (const std::optional<Call> call = firstCallIn(instantiates ? one.head : TokenSpan(), function.function)) {
            return Call{.callee = call->callee, .position = call->position};
        }
    }
    return std::nullopt;
}

std::vector<ParameterTokens> parametersIn(const Declaration& function) {
    const TokenSpan head = function.head.subspan(std::min(afterTemplateHead(function.head), function.head.size()));
    const TokenSpan list = firstCallIn(head, function.function).value_or(Call()).arguments;
    std::vector<ParameterTokens> parameters;
    int angles = 0;
    for (std::size_t at = 0, start = 0; at < list.size(); at = closing(list, at) + 1) {
        angles += static_cast<int>(list[at].is("<")) - static_cast<int>(list[at].is(">"));
        if (angles <= 0 && list[at].is(",")) {
            parameters.push_back(parameterIn(list.subspan(start, at - start)));
            start = at + 1;
        } else if (closing(list, at) + 1 == list.size() && (start < at || !list[at].is("void"))) {
            parameters.push_back(parameterIn(list.subspan(start)));
        }
    }
    return parameters;
}

} // namespace warplens::frontend
