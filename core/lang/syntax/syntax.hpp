#pragma once

#include "core/base/diagnostic.hpp"
#include "core/cute/layout/integer.hpp"
#include "core/hardware/architecture.hpp"
#include "core/lang/source/dialect.hpp"
#include "core/lang/syntax/number_type.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warplens {

inline constexpr int maxNesting = 256;

/// The error for input past a limit. Unlike other errors, it is not confined to the statement that it arose in.
class LimitError : public InputError {
public:
    using InputError::InputError;
};

enum class NodeKind : std::uint8_t {
    Absent,        ///< A part that was left out.
    Broken,        ///< Text that was not understood: `text` says why, and `children[0].text` what to do.
    Number,        ///< An integer. `number` has its value and basis, and `numberType` its C++ type.
    Real,          ///< A floating-point number, whose digits are `text`.
    String,        ///< A string, whose content is `text`. The `children` are the placeholders of an f-string.
    Name,          ///< The name `text`. The `children` are its template arguments.
    Mnemonic,      ///< The PTX instruction `text`.
    Group,         ///< `(8)`, where the parentheses do not make a tuple.
    Tuple,         ///< `(children…)`
    Comma,         ///< `(children…)` as C++ reads it, with the comma operator.
    List,          ///< Python's `[children…]`, or C++'s `{children…}`.
    Set,           ///< Python's `{children…}`
    Dictionary,    ///< A Python dictionary. Each child is a Slice of a key and a value.
    Comprehension, ///< `children[0] for children[1] in children[2] if children[3]`; `text` is its bracket.
    Layout,        ///< `children[0]:children[1]`
    Call,          ///< `children[0](children[1]…)`; `text` is the opening bracket.
    Keyword,       ///< `text=children[0]`, an argument.
    Splat,         ///< `*children[0]` or `children[0]...`; `text` is "**" for keyword arguments.
    Index,         ///< `children[0][children[1]]`
    Slice,         ///< `children[0]:children[1]:children[2]`, an index.
    Member,        ///< `children[0].text`, or the same with `::`; further children are template arguments.
    Unary,         ///< `op children[0]`
    Binary,        ///< `children[0] op children[1]`
    Conditional,   ///< `children[0] ? children[1] : children[2]`
    Dereference,   ///< `*children[0]`
    Cast,          ///< `(children[0]) children[1]`
    /// The function `lambda`. `text` is "&" if it captures by reference, and the `children` are Keywords for what it
    /// copies.
    Lambda,
    Pointer, ///< `children[0]*`, a pointer type.
    /// A printed pointer, `text[16b](…)`. `number` is its address, and the `children` are its type and its swizzle.
    Address,
    Mixed,       ///< `M_0|(64&448)=64`, a printed offset: `children` are its dynamic bits and its value.
    Composition, ///< `children[0] o children[1] o …`
    Block,       ///< What CuTe prints for an atom: `text` is the title, `children` are Fields.
                 ///< A tiled block ends with a Field "inner" that holds the block after it.
    Field,       ///< `text: children[0]`
};

enum class Operator : std::uint8_t {
    None,
    Add,
    Subtract,
    Multiply,
    Divide, ///< This rounds towards zero, as Remainder does.
    Remainder,
    FloorDivide,
    FloorRemainder,
    RealDivide,
    Power,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    Unequal,
    In,
    NotIn,
    Is,
    IsNot,
    And,
    Or,
    Not,
    Negate,
    Complement,
};

/// The qualifiers that C++ adds to a type without changing its values. For a pointer type, they are those of the
/// pointee.
struct Qualifiers {
    bool isConst = false;
    bool isVolatile = false;
    bool isReference = false;
    bool isArray = false;      ///< The pointer stands for an array.
    bool areUncertain = false; ///< It is not known whether the type is const, volatile or a reference.

    bool operator==(const Qualifiers&) const = default;
};

[[nodiscard]] Qualifiers operator|(const Qualifiers& left, const Qualifiers& right);

struct Statement;

/// The syntax tree that every dialect parses into.
struct Node {
    NodeKind kind = NodeKind::Absent;
    Span span;
    std::string text;
    Integer number;
    std::vector<Node> children;
    Operator op = Operator::None;
    Language language = Language::Cpp;
    bool hasAngles = false; ///< The name or member is followed by `<…>`, even an empty one.
    bool isScoped = false;  ///< The member comes after `::`.
    bool isAddress = false; ///< The operator `&` stood before the expression.
    NumberType numberType = NumberType::Unspecified;
    Qualifiers qualifiers; ///< The qualifiers of a type that is an alias or a template argument.
    std::shared_ptr<const Statement> lambda;

    [[nodiscard]] bool isAbsent() const { return kind == NodeKind::Absent; }
};

struct Parameter {
    std::string name;
    Span span;
    Node type;
    Node fallback; ///< The parameter's default value.
    bool isPack = false;
    bool takesKeywords = false; ///< The parameter is Python's `**name`.
    /// Its Python annotation, such as `Constexpr` or `cute.Shape`, keeps the integers of its argument static.
    bool keepsStatic = false;
    Qualifiers qualifiers;
};

/// What stands before the body of a function, a struct or any template.
struct Signature {
    bool isTemplate = false;
    std::vector<Parameter> templateParameters;
    std::vector<Parameter> parameters;
    std::vector<Node> bases;
    std::vector<Node> decorators;
    bool takesSelf = true; ///< This is false for a static Python method.
    bool isProperty = false;
};

enum class StatementKind : std::uint8_t {
    Expression,  ///< `return value`
    Declaration, ///< `type target = value`. A target may be a Tuple of names.
    Assignment,  ///< `target = value`
    Return,      ///< `return value`
    Assertion,   ///< `value` must hold; `type` is the message.
    If,          ///< `if (value) body else otherwise`
    While,       ///< `while (value) body`, where `otherwise` is the step of a `for` loop.
    ForEach,     ///< `for target in value: body`
    Break,
    Continue,
    Block,     ///< `{ body }`, which has a scope of its own.
    Namespace, ///< `namespace target { body }`
    Using,     ///< The names of the namespace `value` come into scope.
    Import,    ///< `target` is what the path `value.text` names. `type.text` is `a.b` for `import a.b`.
    Record,    ///< A struct or class `target`, whose template arguments make it a specialisation. `otherwise` has its
               ///< constructors, each of which has its member initialisers as the Calls in its own `otherwise`.
    Function,  ///< `type target(…) body`
    Change,    ///< Something that is not followed may change `target`, and `value` says so. A `type` is the
               ///< undeclared function that it is passed to, which changes nothing if it is the library's.
    Delete,    ///< Python's `del target`.
    Global,    ///< Python's `global target`, or its `nonlocal` if `value` is not absent.
    Prose,     ///< A line of words.
};

/// What a struct or a data member says about its place in memory.
struct MemoryPlacement {
    std::vector<Node> extents;    ///< The lengths of an array.
    std::vector<Node> alignments; ///< The arguments of `alignas`.
    Node annotation;              ///< The type of a member or of its elements, or the annotation of a Python field.
    bool isUnion = false;
    bool isIrregular =
        false; ///< It has an attribute, a `virtual` or a member whose effect on its size is not followed.
};

struct Statement {
    StatementKind kind = StatementKind::Expression;
    Span span;
    Node target;
    Node type;
    Node value;
    std::vector<Statement> body;
    std::vector<Statement> otherwise;
    std::shared_ptr<const Signature> signature;
    std::shared_ptr<const MemoryPlacement> storage; ///< It is null if there is nothing to say.
    bool namesType = false;
    /// The statement is never the subject by default. Examples are a barrier, a storage member and a prototype.
    bool isAuxiliary = false;
    /// The index in Program::assumptions of the `#if` that the statement depends on, or 0.
    std::uint16_t assumption = 0;
    Qualifiers qualifiers;  ///< The qualifiers of a declared variable.
    bool isStatic = false;  ///< The statement is a `static` variable or an `if constexpr`.
    bool isInPlace = false; ///< The statement is a compound assignment such as `+=`.
    /// The target is a Python name with an annotation, which makes it a field of a dataclass.
    bool isField = false;
    bool isConstexpr = false;  ///< The annotation of that field is `Constexpr`.
    bool reachesParts = false; ///< The Change may affect an item or a member of its target, and not only a number.
    Span specifiers;           ///< The part of a C++ declaration with the type that all its names share.
    Span declarator;           ///< This name's own part of a C++ declaration, from any `*` to the end of its value.
};

/// An `#if` that was decided without a value for some macros.
struct Assumption {
    std::vector<std::string> macros;
    Span span;
    /// Why a compiler may decide otherwise, as when a header that is not read may define the macros. What rests on such
    /// an assumption has no value.
    std::string doubt;
};

/// The text of `-D` or `--select`. Its spans lie past the end of the source, within `span`.
struct OptionText {
    Setting::Kind kind = Setting::Kind::Selection;
    std::string text;
    Span span;
    std::string name; ///< The name that a `-D` defines.
    std::vector<Statement> statements;
};

/// A header that the source includes, or a Python module that it imports.
struct IncludedFile {
    std::string name;
    std::string_view text; ///< It belongs to the ProjectFiles that found the file.
    Span via;              ///< The line of the source itself through which it was first reached.
    /// A module's statements. Those of a header stand among the source's.
    std::shared_ptr<const std::vector<Statement>> statements;
};

/// Where an Import statement leads.
struct ImportedModule {
    std::size_t file = 0; ///< The module's index in Program::files.
    std::string member;   ///< The name that is taken from it. It is empty for the module itself.
};

/// The spans of the file with the index `i` in Program::files count from `(i + 1) * spansPerFile`.
inline constexpr std::size_t spansPerFile = std::size_t{1} << 32;

/// True for a span in a header or a module, and false for one in the source or an option.
[[nodiscard]] inline bool isIncluded(Span span) {
    return span.begin >= spansPerFile;
}

struct Program {
    std::vector<Statement> statements;
    std::vector<Statement> macros; ///< Declarations for the `#define`s that may be constants.
    std::vector<OptionText> definitions;
    OptionText selection;
    bool asksCompiler = false;       ///< What has no value may be left to the real compiler.
    std::vector<OptionText> answers; ///< What that has answered so far, each under the name of its question.
    std::deque<IncludedFile> files;
    std::map<const Statement*, ImportedModule> imports; ///< Only the imports whose modules were found.
    std::vector<std::string> missingHeaders;            ///< The user's own headers that were included but not found.
    std::vector<Assumption> assumptions{1};
    /// The names that are declared in a branch which an assumption skips.
    std::map<std::string, std::uint16_t, std::less<>> hiddenNames;
    /// The names that are assigned to in a branch which an assumption skips.
    std::map<std::string, std::uint16_t, std::less<>> hiddenChanges;
    std::set<std::string, std::less<>> macroNames;
    /// The macros that the user has marked with `-D NAME=undefined`.
    std::set<std::string, std::less<>> undefinedMacros;
    Architecture architecture;
    std::vector<Diagnostic> warnings;
    Dialect dialect = Dialect::Cpp;
    Language language = Language::Cpp;
    bool bareIsStatic = false;
    bool hasPacking = false;    ///< The source has a `#pragma pack`.
    bool hasStaticMark = false; ///< The source has an integer that is written like `_8`.
};

/// Moves a diagnostic from an included file to the line of the source that leads there, and names the file and its line
/// in the message. Any other diagnostic is returned as it is.
[[nodiscard]] Diagnostic locatedInSource(Diagnostic diagnostic, const Program& program);

/// Returns a node that spans its children.
template <class... Children>
[[nodiscard]] Node nodeOf(NodeKind kind, Language language, Children... children) {
    Node node{.kind = kind, .language = language};
    node.children.reserve(sizeof...(children));
    (node.children.push_back(std::move(children)), ...);
    node.span = {node.children.front().span.begin, node.children.back().span.end};
    return node;
}

[[nodiscard]] Node numberNode(Integer number, Span span);
[[nodiscard]] Node brokenNode(const Diagnostic& why, Span otherwise);
[[nodiscard]] Node binaryNode(Operator op, Language language, Node left, Node right);

/// Returns `a::b.c` for a chain of names and members, and an empty string for anything else.
[[nodiscard]] std::string pathOf(const Node& node);
/// Returns the name that a chain of members, calls and indices starts from. Any other node is its own root.
[[nodiscard]] const Node& rootOf(const Node& node);

/// Returns the last name of a qualified one, with its template arguments.
[[nodiscard]] Node lastNameOf(const Node& qualified);
[[nodiscard]] Statement changeOf(const Node& target, Span cause, bool reachesParts = true);

/// Makes a statement of `value`. `print("a", x)` stands for `x`, and a call that is made only for its effect is
/// auxiliary.
[[nodiscard]] Statement expressionStatement(Node value);

/// Returns the name of a decorator, without its module and its arguments.
[[nodiscard]] const std::string& decoratorName(const Node& decorator);
/// Returns true if a function or a class has one of these decorators, which spaces separate.
[[nodiscard]] bool hasDecorator(const Statement& definition, std::string_view names);

} // namespace warplens
