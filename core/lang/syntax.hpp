#pragma once

#include "core/base/diagnostic.hpp"
#include "core/layout/integer.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace warplens {

enum class NodeKind : std::uint8_t {
    Number,     ///< `number`, with its basis. A bare one is marked dynamic until the dialect decides.
    Name,       ///< `text`; `children` are its template arguments.
    Mnemonic,   ///< `text` is a PTX instruction.
    Tuple,      ///< `(children…)`
    Layout,     ///< `children[0]:children[1]`
    Call,       ///< `children[0](children[1]…)`, or the same with braces.
    Member,     ///< `children[0].text`, or the same with `::`; further children are template arguments.
    Arithmetic, ///< `children[0] text children[1]`
    Block,      ///< What CuTe prints for an atom: `text` is the title, `children` are Fields.
    Field,      ///< `text: children[0]`
};

/// The syntax tree that every dialect parses into.
struct Node {
    NodeKind kind = NodeKind::Number;
    Span span;
    std::string text;
    Integer number;
    std::vector<Node> children;
};

struct Statement {
    std::string name; ///< Empty for a bare expression.
    Node value;
};

struct Program {
    std::vector<Statement> statements;
    bool hasPrintedLiteral = false; ///< There is a `shape:stride` or a bare tuple.
    bool hasStaticMark = false;     ///< There is an integer written like `_8`.
};

} // namespace warplens
