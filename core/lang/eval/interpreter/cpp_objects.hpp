#pragma once

#include "core/lang/eval/terms/call_site.hpp"
#include "core/lang/eval/terms/scope.hpp"

namespace warplens {

class Interpreter;

/// The room that a type takes in memory.
struct Footprint {
    std::int64_t bytes = 0;
    std::int64_t alignment = 1;
    bool isEmpty = false;        ///< It is a struct without data, which takes no room as a base.
    std::optional<Term> failure; ///< Why the rest is not known.
};

/// Makes objects of the source's structs, and works out how large they are.
class CppObjects {
public:
    explicit CppObjects(Interpreter& interpreter) : m_interpreter(interpreter) {}

    /// Evaluates `Type{…}` or `Type(…)`, by aggregate initialisation or by a constructor.
    [[nodiscard]] Term construct(Scope& type, CallSite& site, Environment env);
    /// Calls a method that sees the members as `object` has them, and not as its struct declares them.
    [[nodiscard]] Term callMethod(const Scope& object, const Binding& method, CallSite& site, Environment env);

    /// Lays a type out by the rules of the Itanium ABI, which the DSL's `struct` follows too. `span` is the question's.
    [[nodiscard]] Footprint footprintOf(const Term& type, Span span);

private:
    // Construction is in cpp_objects.cpp.
    [[nodiscard]] Term aggregate(Scope& type, const CallSite& site);
    [[nodiscard]] Term constructed(Scope& type, const Statement& constructor, CallSite& site, Environment env);
    [[nodiscard]] Term initialised(const Statement& member, const ArgumentList& arguments, Environment env);
    [[nodiscard]] Term objectOf(Scope& type, const Scope& members);

    // Sizes are in footprints.cpp.
    [[nodiscard]] Footprint footprintOfRecord(Scope& record, Span span);
    [[nodiscard]] Footprint footprintOfMember(const Statement& member, Scope& record, Span span);
    void applyStorage(Footprint& footprint, const MemoryPlacement& storage, Scope& record);

    Interpreter& m_interpreter;
};

/// Returns true for the declaration of a member that each object has.
[[nodiscard]] bool isDataMember(const Statement& statement);

/// Returns true for a statement in a struct that was not understood, and so may declare any member.
[[nodiscard]] bool isUnreadMember(const Statement& statement);

} // namespace warplens
