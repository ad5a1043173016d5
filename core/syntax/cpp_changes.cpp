#include "core/syntax/cpp_changes.hpp"

#include "core/base/words.hpp"

namespace warplens {
namespace {

void addAssigned(const std::vector<Statement>& body, Span cause, std::vector<Statement>& changes) {
    for (const Statement& statement : body) {
        const bool assigns = statement.kind == StatementKind::Assignment || statement.kind == StatementKind::Change;
        if (assigns && statement.target.kind == NodeKind::Name) {
            changes.push_back(changeOf(statement.target, cause));
        }
        addAssigned(statement.body, cause, changes);
        addAssigned(statement.otherwise, cause, changes);
    }
}

} // namespace

void HiddenChanges::declare(const Statement& variable, bool isReference) {
    if ((isReference || variable.value.isAddress) && variable.value.kind == NodeKind::Name) {
        m_referents.insert_or_assign(variable.target.text, variable.value);
    } else {
        m_referents.erase(variable.target.text);
    }
}

void HiddenChanges::addCalls(const Node& node, std::vector<Statement>& changes) const {
    for (std::size_t i = 0; i < node.children.size(); ++i) {
        const Node& argument = node.children[i];
        addCalls(argument, changes);
        if (node.kind != NodeKind::Call || i == 0) {
            continue;
        }
        const std::string& function = node.children.front().text;
        const auto known = m_referenceParameters.find(function);
        const bool isReferred = argument.isAddress || isAmong(function, "swap tie") ||
                                (known != m_referenceParameters.end() && known->second.contains(i - 1));
        if (isReferred && argument.kind == NodeKind::Name) {
            changes.push_back(changeOf(argument, node.span));
        } else if (argument.kind == NodeKind::Lambda && argument.text == "&") {
            addAssigned(argument.lambda->body, node.children.front().span, changes);
        }
    }
}

std::vector<Statement> HiddenChanges::after(const Statement& statement) {
    const Statement& function = statement.value.lambda ? *statement.value.lambda : statement;
    for (std::size_t i = 0; function.signature && i < function.signature->parameters.size(); ++i) {
        if (function.signature->parameters[i].isReference) {
            m_referenceParameters[statement.target.text].insert(i);
        }
    }
    std::vector<Statement> changes;
    addCalls(statement.value, changes);
    addCalls(statement.target, changes);
    if (const auto referent = m_referents.find(statement.target.text);
        statement.kind == StatementKind::Assignment && referent != m_referents.end()) {
        changes.push_back(changeOf(referent->second, statement.span));
    }
    return changes;
}

} // namespace warplens
