#include "core/kernel/frontend/deduction.hpp"

#include "core/base/words.hpp"
#include "core/lang/syntax/cpp_lookahead.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens::frontend {
namespace {

using Type = std::optional<std::string>;

struct Result {
    std::string_view functions;
    std::string_view type;
};

/// The result types of the standard library's functions from which a kernel's sizes usually come.
constexpr auto results = std::to_array<Result>({
    {"size length sizeof strlen get_count byte_size stoul strtoul", "size_t"},
    {"atoi stoi rand", "int"},
    {"atol stol strtol", "long"},
    {"atof stod strtod", "double"},
    {"stof strtof sqrtf", "float"},
});

class TypeDeducer {
public:
    TypeDeducer(std::span<const Local> locals, const TranslationUnit& unit, const HostCode& host)
        : m_locals(locals), m_unit(unit), m_host(host) {}

    Type of(const Local& variable) {
        const bool isDeduced = variable.type == Span() || hasAny(m_unit.tokensIn(variable.type), "auto");
        if (isDeduced) {
            return variable.value != nullptr ? of(*variable.value) : std::nullopt;
        }
        return variable.isPointer ? std::nullopt : Type(plain(variable.type));
    }

private:
    [[nodiscard]] std::string plain(Span type) const {
        std::string text;
        int angles = 0;
        for (const Token& token : m_unit.tokensIn(type)) {
            angles += static_cast<int>(token.is("<")) - static_cast<int>(token.is(">"));
            if (angles > 0 || !isAny(token, "& const constexpr static inline extern volatile register")) {
                text.append(text.empty() || !token.isSpaced ? "" : " ").append(token.text);
            }
        }
        return text;
    }

    /// `pattern` with a value of each node's type in its place.
    Type composed(std::string_view pattern, const Node& first, const Node& second) {
        const Type one = of(first);
        const Type other = &first == &second ? one : of(second);
        const auto valueOf = [](const std::string& type) { return fmt::format("static_cast<{}>(0)", type); };
        return one && other ? Type(fmt::format(fmt::runtime(pattern), valueOf(*one), valueOf(*other))) : std::nullopt;
    }

    /// The type that all the source's functions of this name return, or the class of this name.
    [[nodiscard]] Type ofSource(const Node& callee) const {
        Type common;
        for (const Statement* one : m_host.named(callee.text)) {
            const bool isClass = one->kind == StatementKind::Record;
            const std::string type = plain(isClass ? callee.span : one->specifiers);
            if ((!isClass && (one->signature->isTemplate || one->type.kind == NodeKind::Pointer || type == "auto")) ||
                type != common.value_or(type)) {
                return std::nullopt;
            }
            common = type;
        }
        return common;
    }

    Type ofCall(const Node& call) {
        const Node& callee = call.children.front();
        const Local* const local =
            callee.kind == NodeKind::Name ? lookUp(m_locals, callee.text, callee.span.begin) : nullptr;
        if (local != nullptr) {
            return local->kind == Local::Kind::Type ? Type(callee.text) : std::nullopt;
        }
        if (!m_host.named(callee.text).empty()) {
            return ofSource(callee);
        }
        if (callee.kind == NodeKind::Name && callee.hasAngles && callee.text == "static_cast") {
            return callee.children.empty() ? std::nullopt : of(callee.children.front(), true);
        }
        if (isAmong(callee.text, typeWords) || callee.text.ends_with("_t") || isAmong(callee.text, "range id half")) {
            return callee.hasAngles || !isAmong(callee.text, "range id") ? Type(plain(callee.span)) : std::nullopt;
        }
        if (isAmong(callee.text, "min max") && !callee.hasAngles && call.children.size() == 3) {
            return of(call.children.back());
        }
        const auto* const known =
            std::ranges::find_if(results, [&](const Result& row) { return isAmong(callee.text, row.functions); });
        return known != results.end() ? Type(known->type) : std::nullopt;
    }

    Type of(const Node& node, bool isType = false) {
        constexpr int maxWork = 200;
        const std::vector<Node>& parts = node.children;
        if (++m_work > maxWork || node.isAddress || node.kind == NodeKind::Pointer) {
            return std::nullopt;
        }
        if (isType) {
            return plain(node.span);
        }
        switch (node.kind) {
        case NodeKind::Number:
        case NodeKind::Real:
            return fmt::format("decltype({})", plain(node.span));
        case NodeKind::String:
            return m_unit.text().substr(node.span.begin).starts_with('\'') ? Type("char") : std::nullopt;
        case NodeKind::Name: {
            const Local* const local = lookUp(m_locals, node.text, node.span.begin);
            const bool isArray =
                local != nullptr && local->statement != nullptr && local->statement->qualifiers.isArray;
            return local != nullptr && !isArray ? of(*local) : std::nullopt;
        }
        case NodeKind::Group:
            return of(parts[0]);
        case NodeKind::Cast:
            return of(parts[0], true);
        case NodeKind::Call:
            return ofCall(node);
        case NodeKind::Conditional:
            return composed("decltype(true ? {} : {})", parts[1], parts[2]);
        case NodeKind::Unary:
        case NodeKind::Binary:
            if (node.op >= Operator::Less && node.op <= Operator::Not) {
                return "bool";
            }
            return composed("decltype({} + {})", parts[0],
                            node.op == Operator::ShiftLeft || node.op == Operator::ShiftRight ? parts[0]
                                                                                              : parts.back());
        default:
            return std::nullopt;
        }
    }

    std::span<const Local> m_locals;
    const TranslationUnit& m_unit;
    const HostCode& m_host;
    int m_work = 0;
};

} // namespace

std::optional<std::string> typeOf(const Local& variable, std::span<const Local> locals, const TranslationUnit& unit,
                                  const HostCode& host) {
    return TypeDeducer(locals, unit, host).of(variable);
}

} // namespace warplens::frontend
