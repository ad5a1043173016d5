#include "core/kernel/frontend/instantiation.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/outline.hpp"
#include "core/kernel/frontend/spelling.hpp"
#include "core/kernel/trace/template_arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::frontend {
namespace {

using TemplateParameters = std::vector<trace::TemplateParameter>;

/// NVRTC cannot read Thrust, from whose vectors many launches take their pointers.
constexpr std::string_view thrustStandIn = R"(namespace warplens_thrust {
template <class _Tp> struct device_ptr { _Tp* get() const; };
template <class _Tp> struct device_vector { device_ptr<_Tp> data(); device_ptr<const _Tp> data() const; size_t size() const; };
template <class _Tp> struct host_vector { _Tp* data(); size_t size() const; };
template <class _Tp> _Tp* raw_pointer_cast(device_ptr<_Tp>);
}
)";

/// CuTe's class templates that are declared without their arguments, as in `Tensor tile = …`.
constexpr std::string_view deducedClasses = "Tensor Layout TiledCopy TiledMMA ThrCopy ThrMMA Copy_Atom MMA_Atom";

/// The tokens as text, without those among `dropped`.
std::string textWithout(TokenSpan tokens, std::string_view dropped, const TranslationUnit& unit) {
    std::string text;
    std::size_t done = tokens.empty() ? 0 : tokens.front().span.begin;
    for (const Token& token : tokens) {
        text += isAny(token, dropped) ? " " : unit.text().substr(done, token.span.end - done);
        done = token.span.end;
    }
    return text;
}

std::string textOfTokens(TokenSpan tokens, const TranslationUnit& unit) {
    return textWithout(tokens, "", unit);
}

TemplateParameters namedTemplateParametersOf(const Declaration& function, const TranslationUnit& unit) {
    TemplateParameters parameters = templateParametersOf(function, unit);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        parameters[i].name = parameters[i].name.empty() ? fmt::format("warplens_{}", i) : parameters[i].name;
    }
    return parameters;
}

std::string headOf(const TemplateParameters& parameters, bool hasDefaults) {
    std::vector<std::string> parts;
    for (const auto& [name, type, fallback] : parameters) {
        parts.push_back(fmt::format("{} {}{}", type, name, hasDefaults && !fallback.empty() ? " = " + fallback : ""));
    }
    return fmt::format("template <{}>", join(parts, ", "));
}

std::string inNamespace(const std::string& scope, const std::string& code) {
    return scope.empty() ? code + '\n'
                         : fmt::format("namespace {} {{ {} }}\n", scope.substr(0, scope.size() - 2), code);
}

/// The parameters of a function from which a call deduces template arguments, and what the call passes to them.
struct DeducingPart {
    DeducingPart(const Declaration& function, const Call& call, const TranslationUnit& unit) {
        const TemplateParameters all = templateParametersOf(function, unit);
        const std::size_t written = trace::templateArgumentsOf(textOfTokens(call.callee, unit)).size();
        std::string open;
        for (std::size_t i = written; i < all.size(); ++i) {
            open += all[i].name + ' ';
        }
        const std::vector<Node> given = expressionsIn(call.arguments);
        const std::vector<ParameterTokens> declared = parametersIn(function);
        for (std::size_t i = 0; i < std::min(declared.size(), given.size()); ++i) {
            if (!hasAny(declared[i].tokens, open)) {
                continue;
            }
            parameters.push_back(declared[i].tokens);
            for (std::size_t at = i; at < (hasAny(declared[i].tokens, "...") ? given.size() : i + 1); ++at) {
                const TokenSpan tokens = unit.tokensIn(given[at].span);
                const bool followsAddress = !tokens.empty() && (&tokens.front() - 1)->is("&");
                arguments.push_back(followsAddress ? TokenSpan(tokens.data() - 1, tokens.size() + 1) : tokens);
            }
        }
    }

    [[nodiscard]] static std::string listOf(std::span<const TokenSpan> items, const TranslationUnit& unit) {
        std::vector<std::string> texts;
        for (const TokenSpan item : items) {
            texts.push_back(textWithout(item, "__grid_constant__", unit));
        }
        return join(texts, ", ");
    }

    std::vector<TokenSpan> parameters;
    std::vector<TokenSpan> arguments;
};

/// The declarations of a host function that the types of some expressions in it depend on.
class TypeSlice {
public:
    TypeSlice(const Declaration& function, std::size_t position, const TranslationUnit& unit, HostCode& host)
        : m_parameters(parametersIn(function)), m_position(position), m_unit(unit), m_host(host),
          m_locals(host.localsAround(position)) {}

    void add(TokenSpan tokens) {
        for (const Local* local : localsNamedIn(tokens.empty() ? Span() : spanOf(tokens), m_locals, m_unit)) {
            if ((local->isGlobal && hasAny(m_unit.tokensIn(local->type), "const constexpr")) ||
                m_texts.contains(local)) {
                continue;
            }
            m_texts[local] = "";
            m_texts[local] = declarationOf(*local);
        }
    }

    /// Writes a function's body that ends with `last`, apart from the parameters among `kept`.
    [[nodiscard]] std::string bodyWith(const std::string& last, std::span<const TokenSpan> kept) const {
        std::string body;
        std::size_t depth = 0;
        for (const Local& local : m_locals) {
            const auto isIt = [&](TokenSpan parameter) { return isIn(local.span.begin, spanOf(parameter)); };
            if (local.kind == Local::Kind::Type && local.name.empty() && isIn(m_position, local.visibleIn)) {
                body += textOfTokens(m_unit.tokensIn(local.declarator), m_unit) + ";\n";
            } else if (m_texts.contains(&local) && std::ranges::none_of(kept, isIt)) {
                body += "{ " + m_texts.at(&local) + '\n'; // Each may hide an earlier name.
                ++depth;
            }
        }
        return body + last + std::string(depth, '}');
    }

    bool isUnderstood = true;
    bool usesTemplateParameter = false;

private:
    std::string declarationOf(const Local& local) {
        const TokenSpan type = m_unit.tokensIn(local.type);
        const TokenSpan declarator = m_unit.tokensIn(local.declarator);
        if (local.kind == Local::Kind::TemplateParameter) {
            usesTemplateParameter = true;
            return {};
        }
        if (local.kind == Local::Kind::Type) {
            add(declarator);
            return textOfTokens(declarator, m_unit) + ';';
        }
        if (local.kind != Local::Kind::Variable || local.statement == nullptr || type.empty()) {
            return parameterOf(local);
        }
        add(type);
        if (hasAny(type, "auto constexpr") || isAny(type.back(), deducedClasses)) {
            add(declarator);
            return fmt::format("{} {};", textWithout(type, "static", m_unit), textOfTokens(declarator, m_unit));
        }
        const Term value = hasAny(type, "const") && !local.isPointer
                               ? m_host.valueOf({NodeKind::Name, local.span, local.name}, m_position)
                               : Failure();
        if (const std::optional<std::string> literal = value.integer() != nullptr ? spellingOf(value) : std::nullopt) {
            return fmt::format("{0} {1} = ({0}){2};", textWithout(type, "static", m_unit), local.name, *literal);
        }
        const TokenSpan stars = m_unit.tokensIn({local.declarator.begin, local.span.begin});
        return withoutValue(local, textWithout(type, "static extern register __managed__ __device__", m_unit) + ' ' +
                                       textWithout(stars, "& &&", m_unit) +
                                       (local.statement->qualifiers.isArray ? "*" : ""));
    }

    std::string parameterOf(const Local& local) {
        const auto own = std::ranges::find_if(m_parameters, [&](const ParameterTokens& one) {
            return one.name != nullptr && one.name->span == local.span;
        });
        if (own == m_parameters.end()) {
            isUnderstood = false;
            return {};
        }
        const TokenSpan type(own->tokens.data(), own->name);
        add(type);
        return withoutValue(local, textWithout(type, "& &&", m_unit) + (own->tokens.back().is("]") ? "*" : ""));
    }

    [[nodiscard]] static std::string withoutValue(const Local& local, const std::string& type) {
        return fmt::format("using warplens_type = {}; warplens_type {} = *(warplens_type*)nullptr;", type, local.name);
    }

    std::vector<ParameterTokens> m_parameters;
    std::size_t m_position;
    const TranslationUnit& m_unit;
    HostCode& m_host;
    std::vector<Local> m_locals;
    std::map<const Local*, std::string> m_texts;
};

std::string standInForKernel(const Declaration& kernel, const DeducingPart& part, const TranslationUnit& unit) {
    const TemplateParameters parameters = namedTemplateParametersOf(kernel, unit);
    std::vector<std::string> names;
    for (const trace::TemplateParameter& parameter : parameters) {
        names.push_back(parameter.name + (holds(parameter.type, "...") ? "..." : ""));
    }
    return inNamespace(kernel.scope,
                       fmt::format("{0} struct warplens_instance {{ static constexpr auto kernel = &{2}<{3}>; }};\n"
                                   "{1} warplens_instance<{3}> warplens_call0({4});",
                                   headOf(parameters, false), headOf(parameters, true), kernel.function,
                                   join(names, ", "), DeducingPart::listOf(part.parameters, unit)));
}

} // namespace

bool needsDeduction(const KernelLaunch& launch, const Functions& functions, const TranslationUnit& unit) {
    const Declaration* const kernel = functions.kernelNamed(launch.kernel);
    return kernel != nullptr &&
           (hasAny(launch.call.callee, "decltype") || !DeducingPart(*kernel, launch.call, unit).parameters.empty());
}

std::optional<Wanted> instantiationOf(const KernelLaunch& launch, const Functions& functions,
                                      const TranslationUnit& unit, HostCode& host) {
    constexpr int maxCallers = 8;
    const Declaration* callee = functions.kernelNamed(launch.kernel);
    if (callee == nullptr || afterTemplateHead(callee->tokens) == 0) {
        return std::nullopt;
    }
    Call call = launch.call;
    DeducingPart part(*callee, call, unit);
    std::string code = std::string(thrustStandIn) + standInForKernel(*callee, part, unit);
    for (int level = 1; level <= maxCallers && unit.whyUncertain(call.callee.front()).empty(); ++level) {
        const std::string inner =
            fmt::format("decltype(::{}warplens_call{}{}({}))", callee->scope, level - 1,
                        textOfTokens(call.callee.subspan(1), unit), DeducingPart::listOf(part.arguments, unit));
        const Declaration* const caller = functions.around(call.position);
        if (caller == nullptr) {
            // Only an explicit instantiation stands outside all functions.
            return level > 1 ? std::optional(Wanted{inner + "::kernel", code}) : std::nullopt;
        }
        TypeSlice slice(*caller, call.position, unit, host);
        slice.add(call.callee.subspan(1));
        std::ranges::for_each(part.arguments, [&](TokenSpan argument) { slice.add(argument); });
        const std::optional<Call> outer = slice.usesTemplateParameter ? functions.firstCallOf(*caller) : Call();
        if (!slice.isUnderstood || !outer) {
            return std::nullopt;
        }
        call = *outer;
        part = DeducingPart(*caller, call, unit);
        code += inNamespace(
            caller->scope,
            fmt::format("{} auto warplens_call{}({}) {{ namespace thrust = ::warplens_thrust;\n{} }}",
                        slice.usesTemplateParameter ? headOf(namedTemplateParametersOf(*caller, unit), true) : "inline",
                        level, DeducingPart::listOf(part.parameters, unit),
                        slice.bodyWith("return " + inner + "();", part.parameters)));
        if (!slice.usesTemplateParameter) {
            return Wanted{fmt::format("decltype(::{}warplens_call{}())::kernel", caller->scope, level), code};
        }
        callee = caller;
    }
    return std::nullopt;
}

} // namespace warplens::frontend
