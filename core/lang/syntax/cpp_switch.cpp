// A `switch`, read as the chain of `if`s that it stands for.

#include "core/lang/syntax/cpp_parser.hpp"

#include <algorithm>
#include <ranges>

namespace warplens {
namespace {

/// Each label is one level of the chain. A switch with more is treated as a statement that is not understood.
constexpr int maxLabels = maxNesting / 2;

/// The statements after a run of labels.
struct Arm {
    Node condition;
    bool isDefault = false;
    std::vector<Statement> body;
};

/// Drops the `break` that ends `body`. Returns false if the body falls through into the next arm.
bool leavesSwitch(std::vector<Statement>& body) {
    if (body.empty() || body.back().kind == StatementKind::Block) {
        return !body.empty() && leavesSwitch(body.back().body);
    }
    const StatementKind last = body.back().kind;
    if (last == StatementKind::Break) {
        body.pop_back();
    }
    return last == StatementKind::Break || last == StatementKind::Return || last == StatementKind::Continue;
}

bool breaks(const Statement& statement) {
    const bool isLoop = statement.kind == StatementKind::While || statement.kind == StatementKind::ForEach;
    return statement.kind == StatementKind::Break || (!isLoop && (std::ranges::any_of(statement.body, breaks) ||
                                                                  std::ranges::any_of(statement.otherwise, breaks)));
}

Statement chainOf(std::vector<Arm> arms, Span span) {
    bool isPlain = true;
    for (Arm& arm : arms) {
        isPlain = (leavesSwitch(arm.body) || &arm == &arms.back()) && std::ranges::none_of(arm.body, breaks) && isPlain;
    }
    if (!isPlain) {
        Statement undecided{.kind = StatementKind::If,
                            .span = span,
                            .value =
                                brokenNode({"a switch is followed only if each case ends with break or return"}, span)};
        for (Arm& arm : arms) {
            undecided.body.push_back(
                {.kind = StatementKind::If, .span = span, .value = undecided.value, .body = std::move(arm.body)});
        }
        return undecided;
    }
    if (const auto fallback = std::ranges::find(arms, true, &Arm::isDefault); fallback != arms.end()) {
        std::rotate(fallback, fallback + 1, arms.end());
    }
    Statement chain{StatementKind::Block, span};
    for (Arm& arm : std::views::reverse(arms)) {
        Statement link{arm.isDefault ? StatementKind::Block : StatementKind::If, span};
        link.value = std::move(arm.condition);
        link.body = std::move(arm.body);
        link.otherwise.push_back(std::move(chain));
        chain = std::move(link);
    }
    return chain;
}

} // namespace

Statement CppParser::switchStatement() {
    Nesting nesting(m_tokens);
    nesting.deepen();
    const Scoped nested(m_isNested, true);
    const Span span = m_tokens.take().span;
    const Node subject = parenthesisedCondition();
    m_tokens.expect("{", "and the cases");
    std::vector<Arm> arms;
    int labels = 0;
    while (!m_tokens.atEnd() && !m_tokens.accept("}")) {
        if (!arms.empty() && !m_tokens.seesAny("case default")) {
            statement(arms.back().body);
            continue;
        }
        if (++labels > maxLabels) {
            throw InputError(span, "this switch has too many cases to follow");
        }
        nesting.deepen();
        if (arms.empty() || !arms.back().body.empty()) {
            arms.push_back({numberNode(Integer::dynamic(0), span)});
        }
        if (m_tokens.accept("default")) {
            arms.back().isDefault = true;
        } else {
            m_tokens.expect("case", "to start the switch");
            Node matches = binaryNode(Operator::Equal, Language::Cpp, subject, m_expressions.condition());
            arms.back().condition =
                binaryNode(Operator::Or, Language::Cpp, std::move(arms.back().condition), std::move(matches));
        }
        m_tokens.expect(":", "after the case");
    }
    return chainOf(std::move(arms), span);
}

} // namespace warplens
