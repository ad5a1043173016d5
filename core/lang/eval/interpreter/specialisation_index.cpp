#include "core/lang/eval/interpreter/specialisation_index.hpp"

#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <algorithm>

namespace warplens {
namespace {

std::span<const Node> patternsInAngles(const Node& pattern) {
    return std::span(pattern.children).subspan(pattern.kind == NodeKind::Member ? 1 : 0);
}

/// Returns texts of which a term shares one with every anchor that it matches. An anchor goes by its first. Without any
/// text, the term may match all anchors.
std::vector<std::string> anchorKeysOf(const Term& term) {
    const Integer* const number = term.integer();
    const auto* const element = term.get<ElementType>();
    if (term.failure() != nullptr || term.real() != nullptr || term.numberType() == NumberType::EitherSign ||
        (number != nullptr && !number->isKnown()) || (element != nullptr && element->name.empty())) {
        return {};
    }
    try {
        // A run-time integer may stand for its value or for its type.
        return number != nullptr ? std::vector{"#" + std::to_string(number->number()), typeNameOf(term)}
                                 : std::vector{typeNameOf(term)};
    } catch (const InputError&) {
        return {};
    }
}

/// Tells whether all that one pattern matches is matched by another, given that both match some one list of arguments.
class PatternCover {
public:
    PatternCover(const Statement& general, const Statement& special)
        : m_general(general.signature->templateParameters), m_special(special.signature->templateParameters) {}

    [[nodiscard]] bool coversEach(std::span<const Node> general, std::span<const Node> special) {
        for (std::size_t i = 0; i < general.size(); ++i) {
            if (general[i].kind == NodeKind::Splat) {
                return true;
            }
            const Node defaulted;
            const Node& other = i < special.size() ? special[i] : defaulted;
            if (other.kind == NodeKind::Splat || !covers(general[i], other)) {
                return false;
            }
        }
        return std::ranges::none_of(special.subspan(std::min(general.size(), special.size())),
                                    [&](const Node& rest) { return mentionsAny(rest, m_special); });
    }

private:
    [[nodiscard]] bool areAlike(const Node& left, const Node& right) const {
        if (!mentionsAny(left, m_special) && !mentionsAny(right, m_special)) {
            return true;
        }
        return left.kind == right.kind && left.text == right.text && left.op == right.op &&
               std::ranges::equal(left.children, right.children,
                                  [&](const Node& one, const Node& other) { return areAlike(one, other); });
    }

    [[nodiscard]] bool covers(const Node& general, const Node& special) {
        const bool isSpecialFixed = !mentionsAny(special, m_special);
        if (!mentionsAny(general, m_general)) {
            return isSpecialFixed;
        }
        if (!isSpecialFixed && (general.qualifiers | special.qualifiers) != special.qualifiers) {
            return false;
        }
        if (general.kind == NodeKind::Name && !general.hasAngles) {
            return areAlike(*m_bound.emplace(general.text, &special).first->second, special);
        }
        if (general.kind == NodeKind::Pointer && special.kind == NodeKind::Pointer) {
            return covers(general.children.front(), special.children.front());
        }
        if (general.hasAngles && special.hasAngles && general.text == special.text) {
            return coversEach(patternsInAngles(general), patternsInAngles(special));
        }
        // The parameters in a condition such as `void_t<…>` are not deduced from it, so it orders nothing.
        const bool isCondition = isAmong(general.text, "void_t enable_if_t type") && general.text == special.text;
        return isSpecialFixed || isCondition;
    }

    std::span<const Parameter> m_general;
    std::span<const Parameter> m_special;
    std::map<std::string_view, const Node*> m_bound;
};

bool isAsSpecialised(const Statement& special, const Statement& general) {
    return PatternCover(general, special).coversEach(general.target.children, special.target.children);
}

} // namespace

void SpecialisationIndex::findAnchors(std::span<const Node> patterns, const Place& outer, std::string_view name,
                                      const Signature& signature, const OverloadSet& overloads,
                                      Interpreter& interpreter, Anchors& anchors) {
    for (std::size_t i = 0; i < patterns.size() && patterns[i].kind != NodeKind::Splat; ++i) {
        const Node& pattern = patterns[i];
        Place place = outer;
        place.emplace_back(name, i);
        if (!mentionsAny(pattern, signature.templateParameters)) {
            // A value that comes with a warning is no anchor, since ruling it out would lose that warning.
            const auto isolated = interpreter.warnings().isolate();
            const std::vector<std::string> keys = anchorKeysOf(interpreter.evaluate(pattern, overloads.env));
            if (!keys.empty() && interpreter.warnings().current().empty()) {
                anchors.emplace(std::move(place), keys.front());
            }
        } else if (pattern.hasAngles) {
            findAnchors(patternsInAngles(pattern), place, pattern.text, signature, overloads, interpreter, anchors);
        }
    }
}

void SpecialisationIndex::update(const OverloadSet& overloads, Interpreter& interpreter) {
    // Evaluating a pattern may instantiate this very template, which then goes on from the next definition.
    while (m_keys.size() < overloads.definitions.size()) {
        const std::size_t index = m_keys.size();
        const Statement& definition = *overloads.definitions[index];
        m_keys.emplace_back();
        Anchors anchors;
        if (definition.target.hasAngles) {
            // Each has its own allowance of steps, and one that runs out of them is left without further anchors.
            static_cast<void>(interpreter.budget().withOwnLimit(definition.span, [&] {
                findAnchors(definition.target.children, {}, {}, *definition.signature, overloads, interpreter, anchors);
                return Term::none();
            }));
        }
        std::vector<Place> places;
        for (const auto& [place, key] : anchors) {
            places.push_back(place);
            m_keys[index].push_back(key);
        }
        Group& group = m_groups[places];
        group.members.push_back(index);
        group.byKey.resize(places.size());
        for (std::size_t i = 0; i < places.size(); ++i) {
            group.byKey[i][m_keys[index][i]].push_back(index);
        }
    }
}

void SpecialisationIndex::addMatches(const std::vector<Place>& places, const Group& group,
                                     std::span<const Term> arguments, Interpreter& interpreter,
                                     std::vector<std::size_t>& found) const {
    const auto keysAt = [&](const Place& place) {
        std::vector<Term> level(arguments.begin(), arguments.end());
        for (std::size_t depth = 0; depth + 1 < place.size() && !level.empty(); ++depth) {
            const std::size_t at = place[depth].second;
            level = at < level.size() ? interpreter.templates().templateArgumentsOf(level[at], place[depth + 1].first)
                                      : std::vector<Term>();
        }
        return place.back().second < level.size() ? anchorKeysOf(level[place.back().second])
                                                  : std::vector<std::string>();
    };
    // The anchor that leaves the fewest members is looked up, and the others are compared.
    std::vector<std::vector<std::string>> keys;
    std::vector<const std::vector<std::size_t>*> fewest{&group.members};
    std::size_t fewestCount = group.members.size();
    for (const Place& place : places) {
        const auto& byKey = group.byKey[keys.size()];
        std::vector<const std::vector<std::size_t>*> lists;
        std::size_t count = 0;
        for (const std::string& key : keys.emplace_back(keysAt(place))) {
            if (const auto members = byKey.find(key); members != byKey.end()) {
                lists.push_back(&members->second);
                count += members->second.size();
            }
        }
        if (!keys.back().empty() && count < fewestCount) {
            fewest = std::move(lists);
            fewestCount = count;
        }
    }
    const auto fits = [](const std::vector<std::string>& given, const std::string& anchor) {
        return given.empty() || std::ranges::count(given, anchor) > 0;
    };
    for (const std::vector<std::size_t>* members : fewest) {
        std::ranges::copy_if(*members, std::back_inserter(found),
                             [&](std::size_t member) { return std::ranges::equal(keys, m_keys[member], fits); });
    }
}

std::vector<const Statement*> SpecialisationIndex::candidates(const OverloadSet& overloads,
                                                              std::span<const Term> arguments,
                                                              Interpreter& interpreter) {
    update(overloads, interpreter);
    std::vector<std::size_t> found;
    for (const auto& [places, group] : m_groups) {
        addMatches(places, group, arguments, interpreter, found);
    }
    std::ranges::sort(found);
    std::vector<const Statement*> definitions(found.size());
    std::ranges::transform(found, definitions.begin(), [&](std::size_t index) { return overloads.definitions[index]; });
    return definitions;
}

const Statement* mostSpecialised(std::span<const Statement* const> matches) {
    const auto beats = [](const Statement* one, const Statement* other) {
        // A definition stands for its own declaration.
        return isAsSpecialised(*one, *other) && (!isAsSpecialised(*other, *one) || other->isAuxiliary);
    };
    const Statement* best = matches.front();
    for (const Statement* match : matches) {
        best = beats(match, best) ? match : best;
    }
    return std::ranges::all_of(matches, [&](const Statement* other) { return other == best || beats(best, other); })
               ? best
               : nullptr;
}

} // namespace warplens
