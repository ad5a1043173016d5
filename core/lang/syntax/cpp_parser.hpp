#pragma once

#include "core/lang/syntax/cpp_changes.hpp"
#include "core/lang/syntax/cpp_expressions.hpp"

#include <span>
#include <vector>

namespace warplens {

/// Parses C++ after the preprocessor: a header, a function, or any run of statements or members cut out of one.
/// A statement ends at `;`, or at a line break where it could. One that is not understood becomes a Broken value for
/// the names that it would have set.
class CppParser {
public:
    struct Options {
        bool isProgram = false;    ///< The text has C++ declarations or directives, and so is not a log.
        bool readsPrinted = false; ///< Lines of a log may stand between the statements.
        std::vector<std::string_view> variables;
        Commas commas = Commas::Nowhere;
    };

    CppParser(TokenStream& tokens, const Options& options);

    [[nodiscard]] std::vector<Statement> run();
    /// Returns true once the parser has seen a `shape:stride` or a bare tuple.
    [[nodiscard]] bool hasSeenPrinted() const;
    [[nodiscard]] bool hasSeenLayout() const { return m_expressions.hasSeenLayout(); }

private:
    using Statements = std::vector<Statement>;

    // Statements
    void statement(Statements& out);
    void dispatch(Statements& out);
    [[nodiscard]] bool control(Statements& out);
    [[nodiscard]] Statements braces(bool isRecord);
    [[nodiscard]] Statements body();
    [[nodiscard]] Node parenthesisedCondition();
    [[nodiscard]] Statement branch();
    [[nodiscard]] Statement switchStatement();
    [[nodiscard]] Statement forLoop();
    [[nodiscard]] Statement assertion();
    void instruction(Statements& out);
    [[nodiscard]] Statement simple();
    [[nodiscard]] bool jump(Statements& out);
    void endStatement();

    // Declarations
    [[nodiscard]] bool declaration(Statements& out);
    /// The specifiers that stand before a declaration's type and change what it declares.
    struct Specifiers {
        Qualifiers qualifiers;
        bool isStatic = false;
        std::size_t begin = 0; ///< The position of the first specifier in the source.
        MemoryPlacement storage;
    };

    Specifiers skipSpecifiers();
    void constructor(Signature signature);
    [[nodiscard]] Statement constructorBody(Signature signature);
    [[nodiscard]] Parameter parameter(bool isOfTemplate);
    [[nodiscard]] std::vector<Parameter> parameters(bool isOfTemplate);
    void alias(Statements& out, Signature signature);
    [[nodiscard]] Statement scope();
    void record(Statements& out, Signature signature);
    void enumeration(Statements& out);
    void declarators(Statements& out, Signature signature, const Specifiers& specifiers);
    [[nodiscard]] Node declaredName();
    [[nodiscard]] Node pointersTo(Node type, Qualifiers& found);
    [[nodiscard]] bool seesFunction() const;
    void skipConstraint();
    void readExtents(MemoryPlacement& storage);
    [[nodiscard]] Statement variable(Node type, Node name, MemoryPlacement storage);
    [[nodiscard]] Statement function(Node type, Node name, Signature signature);
    [[nodiscard]] Node lambda();
    void captures(Node& lambda, std::size_t end);

    TokenStream& m_tokens;
    Options m_options;
    CppLookahead m_lookahead{m_tokens};
    CppExpressions m_expressions;
    HiddenChanges m_changes;
    Statements m_unparsedChanges; ///< The changes that a condition which was not understood may make.
    /// What is known so far about the struct that is being parsed.
    struct {
        std::string name;
        std::optional<Span> constructor;
        std::vector<Node> assigned; ///< The members that its constructors assign to.
        Statements constructors;
        bool isIrregular = false; ///< As in MemoryPlacement.
    } m_record;
    std::map<std::string_view, std::size_t> m_jumps; ///< Where each label or its `goto` first stood.
    bool m_isInRecord = false;
    bool m_isInFunction = false;
    bool m_isNested = false;
};

/// Takes the statement ahead, which could not be parsed, up to its end or at least past `position`.
/// Gives the names that it seems to set.
[[nodiscard]] std::vector<Node> skipCppStatement(TokenStream& tokens, std::size_t position);

/// Returns the variables that the tokens from `start` up to the current one assign to, increment, decrement or take the
/// address of.
[[nodiscard]] std::vector<Node> variablesChangedSince(std::size_t start, TokenStream& tokens);

/// Accounts for a C++ or Python statement that begins at `start` and has just been skipped. If it has a body, this adds
/// statements for what the body may do, which is to change names and to return.
void addEffectsOfSkipped(std::vector<Statement>& out, TokenStream& tokens, std::size_t start, const Node& broken,
                         Language language);

/// Parses `tokens` as one expression. Throws InputError if they are anything else.
[[nodiscard]] Node parseCppExpression(std::span<const Token> tokens);

} // namespace warplens
