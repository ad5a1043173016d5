#include "core/kernel/frontend/spelling.hpp"

#include "core/base/words.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/syntax/cpp_lookahead.hpp"

#include <fmt/core.h>

#include <cmath>

namespace warplens::frontend {
namespace {

constexpr std::size_t maxSpellingLength = 1000;

std::optional<std::string> spellingOfInteger(std::int64_t number, NumberType type) {
    switch (type) {
    case NumberType::Bool:
        return number != 0 ? "true" : "false";
    case NumberType::Unsigned:
        return fmt::format("{}u", number);
    case NumberType::UnsignedLong:
    case NumberType::UnsignedLongLong:
        return fmt::format("{}ul", static_cast<std::uint64_t>(number));
    case NumberType::Long:
    case NumberType::LongLong:
        return fmt::format("{}l", number);
    default:
        return std::to_string(number);
    }
}

bool isArithmetic(const Node& type) {
    return isAmong(type.text.substr(type.text.rfind(' ') + 1), typeWords) || type.text.ends_with("_t") ||
           isAmong(type.text, "uint ushort ulong");
}

/// The qualifier of a namespace, such as "a::b::", or nothing for a scope that cannot be named from outside.
std::optional<std::string> qualifierOf(const Scope* scope) {
    std::string qualifier;
    for (; scope != nullptr && scope->kind == Scope::Kind::Namespace; scope = scope->parent) {
        qualifier.insert(0, scope->description + "::");
    }
    return scope != nullptr && scope->kind == Scope::Kind::Global ? std::optional(qualifier) : std::nullopt;
}

/// Writes out tokens, and substitutes each name that would mean something else, or nothing, at file scope.
class NameSubstituter {
public:
    NameSubstituter(const TranslationUnit& unit, HostCode& host, std::size_t position)
        : m_unit(unit), m_interpreter(host.interpreter()), m_locals(host.localsAround(position)) {}

    std::optional<std::string> spell(TokenSpan tokens, Environment place) {
        std::string text;
        bool isAsWritten = true;
        for (const Token& token : tokens) {
            const bool isFirst = &token == tokens.data();
            const bool isMember = !isFirst && isAny(*(&token - 1), ":: . ->");
            const std::optional<std::string> word = token.kind == TokenKind::Name && !isMember
                                                        ? nameAtFileScope(token, place)
                                                        : std::string(textOf(token.span));
            m_work += token.text.size();
            if (!word || m_work > 100 * maxSpellingLength || !m_unit.whyUncertain(token).empty()) {
                return std::nullopt;
            }
            isAsWritten = isAsWritten && *word == textOf(token.span);
            const bool isApart =
                !isFirst && (token.isSpaced || (isNameCharacter(text.back()) && isNameCharacter(word->front())));
            text.append(isApart ? 1 : 0, ' ').append(*word);
        }
        return isAsWritten && !tokens.empty() ? std::string(m_unit.relocatableLine(spanOf(tokens))) : text;
    }

private:
    [[nodiscard]] std::string_view textOf(Span span) const {
        return m_unit.text().substr(span.begin, span.end - span.begin);
    }

    std::optional<std::string> nameAtFileScope(const Token& name, Environment place) {
        const Local* const local = lookUp(m_locals, name.text, name.span.begin);
        if (local != nullptr && local->kind == Local::Kind::Unparsed) {
            return std::nullopt;
        }
        const Binding* const binding = lookUp(name.text, place);
        const bool isTemplateArgument = local != nullptr && local->kind == Local::Kind::TemplateParameter;
        if (binding == nullptr || (isTemplateArgument && m_unit.isGiven(name.text))) {
            return std::string(name.text);
        }
        const Scope& home = *binding->env.scope;
        if (const std::optional<std::string> qualifier = qualifierOf(&home)) {
            return *qualifier + std::string(name.text);
        }
        const Statement* const declaration = binding->statement;
        if (declaration != nullptr && declaration->namesType && !declaration->value.isAbsent() &&
            !declaration->signature) {
            return spell(tokensOfAlias(*declaration), binding->env);
        }
        const Term value = m_interpreter.answer({NodeKind::Name, name.span, std::string(name.text)}, place).term;
        std::optional<std::string> literal =
            value.integer() != nullptr || isTemplateArgument ? spellingOf(value) : std::nullopt;
        // A plain number would lose the type of an enumeration.
        if (declaration != nullptr && !declaration->value.isAbsent() && !isArithmetic(declaration->type)) {
            const std::optional<std::string> source = spell(m_unit.tokensIn(declaration->value.span), binding->env);
            return source ? "(" + *source + ")" : literal;
        }
        if (isTemplateArgument && literal && local->type != Span() && !isArithmetic(*local->typeNode) &&
            local->typeNode->text != "auto") {
            const std::optional<std::string> type = spell(m_unit.tokensIn(local->type), place);
            return type ? std::optional(fmt::format("{}({})", *type, *literal)) : std::nullopt;
        }
        return literal;
    }

    /// The type of `using name = type;` or `typedef type name;`, with its qualifiers.
    [[nodiscard]] TokenSpan tokensOfAlias(const Statement& alias) const {
        const TokenSpan all = m_unit.tokensIn(alias.span);
        if (all.front().is("typedef")) {
            return m_unit.tokensIn({all.front().span.end, alias.target.span.begin});
        }
        const std::size_t first = all.size() > 3 && all[2].is("=") ? 3 : 1;
        return all.subspan(first, all.size() - first - (all.back().is(";") ? 1 : 0));
    }

    const TranslationUnit& m_unit;
    Interpreter& m_interpreter;
    std::vector<Local> m_locals;
    std::size_t m_work = 0;
};

} // namespace

std::optional<std::string> spellingOf(const Term& term) {
    if (const Integer* number = term.integer()) {
        const bool isPlain = number->isKnown() && !number->isStatic();
        return isPlain ? spellingOfInteger(number->number(), term.numberType()) : std::nullopt;
    }
    if (const double* real = term.real(); real != nullptr && std::isfinite(*real)) {
        return term.numberType() == NumberType::Float ? fmt::format("{:#}f", static_cast<float>(*real))
                                                      : fmt::format("{:#}", *real);
    }
    if (term.qualifiers() != Qualifiers()) {
        return std::nullopt;
    }
    if (const auto* type = term.get<ElementType>()) {
        const bool isBuiltIn = numberTypeNamed(type->cppName) != NumberType::Unspecified || type->cppName == "double" ||
                               findCudaType(type->cppName);
        return (isBuiltIn ? "" : "cutlass::") + std::string(type->cppName);
    }
    const Scope* const type = term.scope();
    const bool isStruct = type != nullptr && type->kind == Scope::Kind::Struct && type->arguments.empty();
    const std::optional<std::string> qualifier = isStruct ? qualifierOf(type->parent) : std::nullopt;
    return qualifier ? std::optional(*qualifier + type->description) : std::nullopt;
}

std::optional<std::string> templateArgumentsAtFileScope(TokenSpan name, const TranslationUnit& unit, HostCode& host) {
    const std::size_t position = name.front().span.begin;
    const std::optional<Environment> place = host.placeOf(position);
    const std::optional<std::string> text =
        place ? NameSubstituter(unit, host, position).spell(name.subspan(1), *place) : std::nullopt;
    return text && text->size() <= maxSpellingLength ? text : std::nullopt;
}

} // namespace warplens::frontend
