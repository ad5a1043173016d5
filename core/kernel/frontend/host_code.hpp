#pragma once

#include "core/kernel/frontend/translation_unit.hpp"
#include "core/lang/eval/builtins/cute_library.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"

namespace warplens::frontend {

/// A name that is declared in a function, a class or a namespace.
struct Local {
    enum class Kind : std::uint8_t {
        Variable,
        Type,              ///< A type, an enumeration, or a `using namespace`, which has no name.
        TemplateParameter, ///< It has no `type` if it is a type parameter.
        Method,
        Unparsed, ///< A name that code which the parser did not understand may declare.
    };

    Kind kind = Kind::Variable;
    std::string name;
    Span span;                            ///< Where its name is in the declaration.
    Span visibleIn;                       ///< The part of the text in which it is in scope.
    Span type;                            ///< Where its type is written, without any `*`.
    Span declarator;                      ///< The rest of a variable's declaration, or the whole declaration of a type.
    const Node* typeNode = nullptr;       ///< Its parsed type, if the parser has kept that.
    const Node* value = nullptr;          ///< Its initial value. A constructor is represented as a call.
    const Statement* statement = nullptr; ///< The statement that declares it. It is null for a parameter.
    bool isPointer = false;
    std::size_t lastChange = 0; ///< The last position at which its function may change it, or 0 if it never does.
    bool isGlobal = false;
};

/// The declaration that `name` refers to at `position`, or null. `locals` must be in the order of their scopes and
/// declarations.
[[nodiscard]] const Local* lookUp(std::span<const Local> locals, std::string_view name, std::size_t position);

/// The locals that the names in `span` refer to, except those that are declared inside it.
[[nodiscard]] std::vector<const Local*> localsNamedIn(Span span, std::span<const Local> locals,
                                                      const TranslationUnit& unit);

/// A value that one of the host's variables or parameters is to have, whatever the source gives it.
struct PinnedValue {
    std::string name;
    Span span; ///< Where that name is in its declaration.
    std::int64_t value = 0;
};

/// The parsed host code of a translation unit, and the values that can be worked out from it. Positions are offsets
/// into the unit's text. The unit and the catalogue must outlive this object.
class HostCode {
public:
    /// Throws InputError for input past a limit.
    HostCode(const TranslationUnit& unit, const Catalogue& catalogue, std::span<const PinnedValue> pinned = {});

    /// The statements around a position, the outermost first. A lambda counts as a function.
    [[nodiscard]] std::vector<const Statement*> pathTo(std::size_t position) const;
    /// The variables that namespaces declare before that position, and everything that is declared in the function or
    /// class around it.
    [[nodiscard]] std::vector<Local> localsAround(std::size_t position) const;
    /// The definitions and prototypes of that name, outside functions.
    [[nodiscard]] std::vector<const Statement*> named(std::string_view name) const;

    /// The interpreter's state when the innermost statement around a position first runs, or nothing if it never runs.
    [[nodiscard]] std::optional<Environment> placeOf(std::size_t position);
    /// False if the position lies in a branch whose condition is known to lead elsewhere, or that is never compiled.
    [[nodiscard]] bool mayReach(std::size_t position);
    /// Evaluates an expression at a position. The result is a Failure if it has no value there, or may depend on a name
    /// whose declaration was not understood.
    [[nodiscard]] Term valueOf(const Node& expression, std::size_t position);
    /// Evaluates an expression at a position, and returns nothing unless the result is a positive integer.
    [[nodiscard]] std::optional<std::int64_t> sizeOf(const Node& expression, std::size_t position);
    [[nodiscard]] Interpreter& interpreter();

private:
    const TranslationUnit& m_unit;
    CuteLibrary m_library;
    Program m_program;
    std::multimap<std::string_view, const Statement*> m_named;
    std::optional<Interpreter> m_interpreter;
};

/// The first node in the statement's own expressions for which `matches` is true, or null. It does not look into
/// lambdas.
[[nodiscard]] const Node* findNode(const Statement& statement, const std::function<bool(const Node&)>& matches);

[[nodiscard]] constexpr bool isIn(std::size_t position, Span span) {
    return position >= span.begin && position < span.end;
}

} // namespace warplens::frontend
