#include "core/lang/eval/builtins/custom_traits.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/library/printed_forms.hpp"

#include <algorithm>

namespace warplens {

void CustomTraits::observe(const Statement& statement, const Scope& scope) {
    if (statement.signature && statement.signature->isTemplate &&
        isAmong(statement.target.text, "MMA_Traits Copy_Traits")) {
        m_scopes.insert_or_assign(statement.target.text, &scope);
    }
}

std::optional<Term> CustomTraits::expandedOperation(Interpreter& interpreter, const Node& node, Environment env) const {
    const Node& name = node.kind == NodeKind::Call ? node.children.front() : node;
    if (!name.hasAngles || !m_scopes.empty() || !isAmong(name.text, "MMA_Traits MMA_Atom")) {
        return std::nullopt;
    }
    const auto inAngles = std::span(name.children).subspan(name.kind == NodeKind::Member ? 1 : 0);
    if (inAngles.size() < 2) {
        return std::nullopt;
    }
    Node operation = inAngles.front();
    operation.hasAngles = true;
    operation.children.insert(operation.children.end(), inAngles.begin() + 1, inAngles.end());
    return inFamily(interpreter.evaluate(operation, env),
                    name.text == "MMA_Atom" ? TypeFamily::Atom : TypeFamily::Traits);
}

void CustomTraits::replaceOperation(Interpreter& interpreter, CallSite& site) const {
    ArgumentList& arguments = site.hasAngles ? site.templateArguments : site.arguments;
    if (!m_scopes.empty() && arguments.size() > 0 && isAmong(site.name, "MMA_Atom TiledMMA make_tiled_mma Copy_Atom")) {
        arguments.terms[0] = asAtom(interpreter, arguments.terms[0], site.name == "Copy_Atom", arguments.spans[0]);
    }
}

Term CustomTraits::asAtom(Interpreter& interpreter, const Term& term, bool isCopy, Span span) const {
    const std::string name = isCopy ? "Copy_Traits" : "MMA_Traits";
    const auto home = m_scopes.find(name);
    const Binding* const binding = home != m_scopes.end() ? home->second->member(name) : nullptr;
    const Callable* const traits = binding != nullptr && binding->term ? binding->term->callable() : nullptr;
    Term instance = term;
    if (traits != nullptr && (term.scope() == nullptr || !term.scope()->description.starts_with(name))) {
        CallSite site{.name = name, .nameSpan = span, .span = span, .hasAngles = true};
        site.templateArguments.add(term, span);
        instance = interpreter.templates().instantiate(*traits, site, {&interpreter.heap().global()});
    }
    if (instance.scope() == nullptr) {
        return term;
    }
    Node field{.kind = NodeKind::Member, .span = span, .children = {Node{.span = span}}, .isScoped = true};
    std::vector<Term> parts;
    for (const std::string_view member :
         split(isCopy ? "ThrID SrcLayout DstLayout RefLayout" : "ThrID Shape_MNK ALayout BLayout CLayout", " ")) {
        field.text = member;
        CallSite site{.name = member, .nameSpan = span, .span = span};
        parts.push_back(
            interpreter.names().memberOfScope(*instance.scope(), field, site, {&interpreter.heap().global()}));
    }
    return failureAmong(parts).value_or(attempt(span, [&]() -> Term {
        std::vector<Value> values;
        std::ranges::transform(parts, std::back_inserter(values), asValue);
        return isCopy ? Value(copyAtomOfTraits(toString(term), values)) : Value(mmaAtomOfTraits(values));
    }));
}

} // namespace warplens
