#pragma once

#include "core/kernel/frontend/translation_unit.hpp"
#include "core/lang/eval/interpreter.hpp"

namespace warplens::frontend {

/// A name that is declared in a function, a class or a namespace.
struct Local {
    enum class Kind : std::uint8_t {
        Variable,
        Type,              ///< Or an enumeration, or a `using namespace`, which has no name.
        TemplateParameter, ///< Without a `type` if it stands for one.
        Method,
        Unparsed, ///< Code that was not understood may declare it.
    };

    Kind kind = Kind::Variable;
    std::string name;
    Span span;                            ///< Of its name.
    Span visibleIn;                       ///< Where it is in scope.
    Span type;                            ///< Without any `*`.
    Span declarator;                      ///< The rest of a variable's declaration, and all of a type's.
    const Node* typeNode = nullptr;       ///< If the parser has kept it.
    const Node* value = nullptr;          ///< That it starts with. A constructor is a call.
    const Statement* statement = nullptr; ///< Null for a parameter.
    bool isPointer = false;
    std::size_t lastChange = 0; ///< Where its function may last change it; or 0.
    bool isGlobal = false;
};

/// The one that `name` stands for at `position`, or null. `locals` are in the order of their scopes and declarations.
[[nodiscard]] const Local* lookUp(std::span<const Local> locals, std::string_view name, std::size_t position);

/// The parsed host code of a translation unit, and the values that it can be seen to have. Positions lie in the unit's
/// text. The unit and the catalogue must outlive it.
class HostCode {
public:
    /// Throws InputError for input past a limit.
    HostCode(const TranslationUnit& unit, const Catalogue& catalogue);

    /// The statements around a position, the outermost first. A lambda counts as a function.
    [[nodiscard]] std::vector<const Statement*> pathTo(std::size_t position) const;
    /// The variables of the namespaces before that position, and all that is declared in the function or class around
    /// it.
    [[nodiscard]] std::vector<Local> localsAround(std::size_t position) const;
    /// The definitions and prototypes of that name, outside functions.
    [[nodiscard]] std::vector<const Statement*> named(std::string_view name) const;

    /// Where the innermost statement around a position first runs. Nothing if it never does.
    [[nodiscard]] std::optional<Place> placeOf(std::size_t position);
    /// A Failure if it has no value there, or may rest on a name that was not read.
    [[nodiscard]] Term valueOf(const Node& expression, std::size_t position);
    /// Nothing unless it is a positive integer.
    [[nodiscard]] std::optional<std::int64_t> sizeOf(const Node& expression, std::size_t position);
    [[nodiscard]] Interpreter& interpreter();

private:
    const TranslationUnit& m_unit;
    const Catalogue& m_catalogue;
    Program m_program;
    std::multimap<std::string_view, const Statement*> m_named;
    std::optional<Interpreter> m_interpreter;
};

/// Of the statement's own expressions, the node that `matches`, or null. It does not look into lambdas.
[[nodiscard]] const Node* findNode(const Statement& statement, const std::function<bool(const Node&)>& matches);

[[nodiscard]] constexpr bool isIn(std::size_t position, Span span) {
    return position >= span.begin && position < span.end;
}

} // namespace warplens::frontend
