#pragma once

#include "core/lang/eval/terms/scope.hpp"

#include <map>

namespace warplens {

class Interpreter;

/// Finds the few specialisations of one template that some arguments may match, without trying them all.
///
/// An anchor is a part of a specialisation's pattern that names none of its parameters, as `17` and `_2` in
/// `F<17, Shape<T, _2>>`. Specialisations with anchors in the same places form a group, which is indexed by their
/// values.
class SpecialisationIndex {
public:
    /// Returns the definitions in their order, without specialisations that certainly do not match `arguments`.
    [[nodiscard]] std::vector<const Statement*> candidates(const OverloadSet& overloads,
                                                           std::span<const Term> arguments, Interpreter& interpreter);

private:
    /// The way to an anchor: for each level, the template that stands there and the index of its argument.
    using Place = std::vector<std::pair<std::string_view, std::size_t>>;
    using Anchors = std::map<Place, std::string>;

    struct Group {
        std::vector<std::size_t> members;                                   ///< Indices among the definitions.
        std::vector<std::map<std::string, std::vector<std::size_t>>> byKey; ///< For each place, the members by value.
    };

    static void findAnchors(std::span<const Node> patterns, const Place& outer, std::string_view name,
                            const Signature& signature, const OverloadSet& overloads, Interpreter& interpreter,
                            Anchors& anchors);
    void update(const OverloadSet& overloads, Interpreter& interpreter);
    void addMatches(const std::vector<Place>& places, const Group& group, std::span<const Term> arguments,
                    Interpreter& interpreter, std::vector<std::size_t>& found) const;

    std::map<std::vector<Place>, Group> m_groups;
    std::vector<std::vector<std::string>> m_keys; ///< The values of each definition's anchors.
};

/// Of specialisations that all match the same arguments, returns the one that C++'s partial ordering prefers. Returns
/// null if their patterns do not show one to be more specialised than all the others.
[[nodiscard]] const Statement* mostSpecialised(std::span<const Statement* const> matches);

} // namespace warplens
