#include "core/lang/syntax/cpp_changes.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <algorithm>
#include <utility>

namespace warplens {
namespace {

using NameSet = std::set<std::string>;

/// Past so many names, a group of aliases is not followed further.
constexpr std::size_t maxAliases = 256;

/// Adds the variables that `node` may be, be a part of, or point into.
void addStorage(const Node& node, NameSet& names) {
    const std::vector<Node>& parts = node.children;
    if (node.kind == NodeKind::Name) {
        names.insert(node.text);
    } else if (node.kind == NodeKind::Conditional || node.kind == NodeKind::Cast || node.kind == NodeKind::Comma) {
        std::for_each(parts.begin() + 1, parts.end(), [&](const Node& part) { addStorage(part, names); });
    } else if (node.kind == NodeKind::List) {
        std::ranges::for_each(parts, [&](const Node& part) { addStorage(part, names); });
    } else if (node.kind == NodeKind::Call) {
        const Node& callee = parts.front();
        const bool passesOn =
            isAmong(callee.text, "get ref tie forward move addressof") || callee.text.ends_with("_cast");
        if (passesOn && parts.size() > 1) {
            std::for_each(parts.begin() + 1, parts.end(), [&](const Node& part) { addStorage(part, names); });
        } else if (callee.kind == NodeKind::Member && isAmong(callee.text, "data begin at front back get")) {
            addStorage(callee, names);
        }
    } else if (node.kind == NodeKind::Index || node.kind == NodeKind::Dereference || node.kind == NodeKind::Group ||
               node.op == Operator::Add || node.op == Operator::Subtract ||
               (node.kind == NodeKind::Member && !node.isScoped)) {
        addStorage(parts.front(), names);
    }
}

NameSet storageOf(const Node& node) {
    NameSet names;
    addStorage(node, names);
    return names;
}

/// Returns true if the value of `node` is, or holds, the address of a variable.
bool takesAddress(const Node& node) {
    const std::string_view function = node.kind == NodeKind::Call ? std::string_view(node.children.front().text) : "";
    const bool passesOn = node.kind == NodeKind::Cast || node.kind == NodeKind::Group || node.kind == NodeKind::List ||
                          node.kind == NodeKind::Conditional || node.op == Operator::Add || function.ends_with("_cast");
    return node.isAddress || isAmong(function, "ref tie addressof data begin") ||
           (passesOn && std::ranges::any_of(node.children, takesAddress));
}

/// Returns true if the call changes that argument, because the library's function does or a template argument is a
/// reference.
bool changesArgument(const Node& call, std::size_t index) {
    const Node& callee = call.children.front();
    const auto isReference = [](const Node& type) { return type.qualifiers.isReference && !type.qualifiers.isConst; };
    return isAmong(callee.text, "swap tie") || (index == 1 && isAmong(callee.text, "exchange fill clear")) ||
           (index + 1 == call.children.size() && callee.text == "copy") ||
           (!callee.text.ends_with("_cast") && callee.text != "forward" &&
            std::ranges::any_of(callee.children, isReference));
}

/// Returns false for a call that is known to take its numbers by value, or to leave them alone.
bool mayTakeReferences(const Node& call) {
    const Node& callee = call.children.front();
    const std::string_view name = callee.text;
    static const std::vector<std::string_view> prefixes =
        split("__ cuda cublas curand atomic malloc mem make_ CUTE_ CUTLASS_ cp_async umma_", " ");
    const auto startsIt = [&](std::string_view prefix) { return name.starts_with(prefix); };
    if (call.text != "(" || name.empty() || isAmong(name, "advance from_chars getline")) {
        return call.text == "(" && !name.empty();
    }
    return !(isAmong(rootOf(callee).text, "std cute sycl thrust cg cooperative_groups") || name.ends_with("_t") ||
             std::ranges::any_of(prefixes, startsIt) ||
             isAmong(name, "dim3 range nd_range id buffer vector accessor local_accessor parallel_for resize reserve "
                           "push_back fill at assert calloc fprintf sprintf abs ceil floor log log2 exp pow copy "
                           "copy_if gemm clear axpby with"));
}

NameSet declaredBy(const Node& target) {
    NameSet names{target.text};
    for (const Node& name : target.children) {
        names.insert(target.kind == NodeKind::Tuple ? name.text : "");
    }
    names.erase("");
    return names;
}

/// Returns the variables that `body` writes to and has not declared.
NameSet writtenBy(const std::vector<Statement>& body, NameSet declared) {
    NameSet written;
    const auto add = [&](const NameSet& names) {
        std::ranges::set_difference(names, declared, std::inserter(written, written.end()));
    };
    for (const Statement& statement : body) {
        if (statement.kind == StatementKind::Declaration || statement.kind == StatementKind::ForEach) {
            declared.merge(declaredBy(statement.target));
        } else if (statement.kind == StatementKind::Assignment ||
                   (statement.kind == StatementKind::Change && statement.reachesParts)) {
            const bool isOfThis =
                statement.target.kind == NodeKind::Member && statement.target.children.front().text == "this";
            add(isOfThis ? NameSet{statement.target.text} : storageOf(statement.target));
        }
        if (statement.kind != StatementKind::Function && statement.kind != StatementKind::Record) {
            add(writtenBy(statement.body, {}));
            add(writtenBy(statement.otherwise, {}));
        }
    }
    return written;
}

void addChanges(const NameSet& names, Span cause, bool reachesParts, std::vector<Statement>& changes) {
    for (const std::string& name : names) {
        changes.push_back(changeOf({NodeKind::Name, cause, name}, cause, reachesParts));
    }
}

} // namespace

HiddenChanges::Effects HiddenChanges::effectsOf(const Statement& function) {
    Effects effects{.outerNames = writtenBy(function.body, {})};
    const std::vector<Parameter>& parameters = function.signature->parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const Qualifiers& qualifiers = parameters[i].qualifiers;
        const bool isWritten = effects.outerNames.erase(parameters[i].name) > 0;
        if ((qualifiers.isReference && !qualifiers.isConst) || (qualifiers.areUncertain && isWritten)) {
            effects.parameters[i] = isWritten || function.isAuxiliary;
        }
    }
    return effects;
}

bool HiddenChanges::mayPoint(const Node& value) const {
    const Node& start = value.op == Operator::Add || value.op == Operator::Subtract ? value.children.front() : value;
    const Node& operand =
        start.kind == NodeKind::Cast || (start.kind == NodeKind::Call && start.children.front().text.ends_with("_cast"))
            ? start.children.back()
            : start;
    return takesAddress(value) || (operand.kind == NodeKind::Name && m_aliases.pointers.contains(operand.text));
}

void HiddenChanges::link(const Statement& statement) {
    const bool declares = statement.kind == StatementKind::Declaration;
    const NameSet names = declares ? declaredBy(statement.target) : storageOf(statement.target);
    for (const std::string& name : declares ? names : NameSet()) {
        for (const std::string& other : std::exchange(m_aliases.links[name], {})) {
            m_aliases.links[other].erase(name);
        }
        m_aliases.links.erase(name);
        m_aliases.pointers.erase(name);
    }
    const NameSet sources = storageOf(statement.value);
    const bool isReference =
        statement.qualifiers.isReference || statement.qualifiers.areUncertain ||
        (statement.type.kind == NodeKind::Call && statement.type.children.front().text == "decltype");
    const bool isPointer = !sources.empty() && mayPoint(statement.value);
    for (const std::string& name : names) {
        if ((isPointer && !isReference) || (statement.qualifiers.isArray && !statement.value.isAbsent())) {
            m_aliases.pointers.insert(name);
        }
        for (const std::string& source : isPointer || isReference ? sources : NameSet()) {
            m_aliases.links[name].insert(source);
            m_aliases.links[source].insert(name);
        }
    }
}

void HiddenChanges::addAliasesOf(const std::string& name, Span cause, std::vector<Statement>& changes) const {
    NameSet group{name};
    for (std::vector<std::string> waiting{name}; !waiting.empty() && group.size() < maxAliases;) {
        const auto links = m_aliases.links.find(waiting.back());
        waiting.pop_back();
        if (links != m_aliases.links.end()) {
            std::ranges::copy_if(links->second, std::back_inserter(waiting),
                                 [&](const std::string& other) { return group.insert(other).second; });
        }
    }
    group.erase(name);
    addChanges(group, cause, true, changes);
}

/// Adds the changes that one call may make. If `isRun`, the call is a statement of its own, and the interpreter follows
/// its changes of outer names itself.
void HiddenChanges::addCall(const Node& call, bool isRun, std::vector<Statement>& changes) const {
    const Node& callee = call.children.front();
    const auto known = m_functions.find(callee.text);
    const Effects none;
    const Effects& effects = known != m_functions.end() ? known->second : none;
    const bool isMethod = callee.kind == NodeKind::Member && !callee.isScoped;
    if (!isRun || callee.kind != NodeKind::Name) {
        addChanges(callee.lambda ? effectsOf(*callee.lambda).outerNames : effects.outerNames, callee.span, true,
                   changes);
    }
    if (isMethod &&
        (!effects.outerNames.empty() || isAmong(callee.text, "fill swap push_back pop_back resize assign clear"))) {
        addChanges(storageOf(callee), call.span, true, changes);
    }
    constexpr WordList readers = "sizeof decltype size get printf print cuTensorMapEncodeTiled";
    for (std::size_t i = 1; i < call.children.size() && !isAmong(callee.text, readers); ++i) {
        const Node& argument = call.children[i];
        const NameSet names = storageOf(argument);
        if (mayPoint(argument) || changesArgument(call, i)) {
            addChanges(names, call.span, true, changes);
        } else if (const auto parameter = effects.parameters.find(i - 1); parameter != effects.parameters.end()) {
            addChanges(names, call.span, parameter->second, changes);
        } else if (known == m_functions.end() && argument.kind == NodeKind::Name && mayTakeReferences(call)) {
            changes.push_back(changeOf(argument, call.span, false));
            changes.back().type = {callee.kind, callee.span, callee.text};
        }
        if (argument.kind == NodeKind::Lambda) {
            addChanges(effectsOf(*argument.lambda).outerNames, callee.span, true, changes);
        } else if (const auto passed = m_functions.find(argument.text);
                   argument.kind == NodeKind::Name && passed != m_functions.end()) {
            addChanges(passed->second.outerNames, callee.span, true, changes);
        }
    }
}

void HiddenChanges::addCalls(const Node& node, bool isRun, std::vector<Statement>& changes) const {
    for (const Node& child : node.children) {
        addCalls(child, false, changes);
    }
    if (node.kind == NodeKind::Call) {
        addCall(node, isRun, changes);
    } else if (node.op == Operator::ShiftRight) {
        const Node* stream = &node;
        while (stream->op == Operator::ShiftRight) {
            stream = &stream->children.front();
        }
        addChanges(stream->text == "cin" ? storageOf(node.children.back()) : NameSet(), node.span, true, changes);
    }
}

void HiddenChanges::addEffects(const std::string& name, Effects effects) {
    Effects& all = m_functions[name];
    all.outerNames.merge(effects.outerNames);
    for (const auto& [index, isWritten] : effects.parameters) {
        all.parameters[index] = all.parameters[index] || isWritten;
    }
}

void HiddenChanges::addConstructors(const Statement& record) {
    Effects throughMembers;
    const auto holdsReference = [](const Statement& member) {
        return member.storage && member.qualifiers.isReference && !member.qualifiers.isConst;
    };
    const std::size_t count = std::ranges::any_of(record.body, holdsReference) ? record.body.size() : 0;
    for (std::size_t i = 0; i < count; ++i) {
        throughMembers.parameters[i] = true;
    }
    if (!throughMembers.parameters.empty()) {
        addEffects(record.target.text, std::move(throughMembers));
    }
    for (const Statement& constructor : record.otherwise) {
        Effects effects = constructor.signature ? effectsOf(constructor) : Effects();
        for (const Statement& member : record.body) {
            if (member.storage && !member.isStatic) {
                effects.outerNames.erase(member.target.text);
            }
        }
        addEffects(record.target.text, std::move(effects));
    }
}

std::vector<Statement> HiddenChanges::after(const Statement& statement) {
    const Statement& function = statement.value.lambda ? *statement.value.lambda : statement;
    if (function.kind == StatementKind::Function) {
        addEffects(statement.target.text, effectsOf(function));
    } else if (statement.kind == StatementKind::Record) {
        addConstructors(statement);
    }
    std::vector<Statement> changes;
    addCalls(statement.value, statement.kind == StatementKind::Expression, changes);
    addCalls(statement.target, false, changes);
    for (const Statement& loop : statement.body) {
        const bool isByReference =
            loop.kind == StatementKind::ForEach && (loop.qualifiers.isReference || loop.qualifiers.areUncertain);
        if (isByReference && writtenBy(loop.body, {}) != writtenBy(loop.body, declaredBy(loop.target))) {
            addChanges(storageOf(loop.value), loop.span, true, changes);
        }
    }
    NameSet written = statement.kind == StatementKind::Change ? NameSet{statement.target.text} : NameSet();
    const bool movesPointer =
        statement.target.kind == NodeKind::Name && m_aliases.pointers.contains(statement.target.text);
    if (statement.kind == StatementKind::Assignment && !movesPointer) {
        written = storageOf(statement.target);
        const NodeKind kind = statement.target.kind;
        const bool isFollowed = kind == NodeKind::Name || kind == NodeKind::Member || kind == NodeKind::Index ||
                                (kind == NodeKind::Call && statement.target.children.front().text == "data");
        addChanges(isFollowed ? NameSet() : written, statement.span, true, changes);
    }
    for (const Statement& change : changes) {
        written.insert(change.type.isAbsent() ? change.target.text : "");
    }
    for (const std::string& name : written) {
        addAliasesOf(name, statement.span, changes);
    }
    if (statement.kind == StatementKind::Declaration || statement.kind == StatementKind::Assignment) {
        link(statement);
    }
    return changes;
}

} // namespace warplens
