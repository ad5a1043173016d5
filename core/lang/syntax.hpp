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
    Call,       ///< `children[0](children[1]…)`; `text` is the opening bracket.
    Member,     ///< `children[0].text`, or the same with `::`; further children are template arguments.
    Arithmetic, ///< `children[0] text children[1]`
    Pointer,    ///< `children[0]*`, a pointer type.
    Address,    ///< `text[16b](…)`, a printed pointer: `number` is the address; `children`, width and swizzle.
    Mixed,      ///< `M_0|(64&448)=64`, a printed offset: `children` are its dynamic bits and its value.
    Chain,      ///< `children[0] o children[1] o …`
    Block,      ///< What CuTe prints for an atom: `text` is the title, `children` are Fields.
                ///< A tiled block ends with a Field "atom" that holds its atom's block.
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
    bool namesType = false;
};

struct Program {
    std::vector<Statement> statements;
    bool hasPrintedLiteral = false; ///< There is a `shape:stride` or a bare tuple.
    bool hasStaticMark = false;     ///< There is an integer written like `_8`.
};

} // namespace warplens
