#include "core/lang/parser.hpp"

#include "core/base/text.hpp"
#include "core/lang/block_parser.hpp"
#include "core/lang/expression_parser.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace warplens {
namespace {

/// Words before a declared name that do not change its value.
constexpr auto specifiers =
    std::to_array<std::string_view>({"typedef", "using", "static", "constexpr", "const", "inline", "auto", "int",
                                     "unsigned", "long", "size_t", "int64_t"});

class Parser {
public:
    explicit Parser(std::string_view source) : m_tokens(source) {}

    Program run() {
        while (!m_tokens.atEnd()) {
            if (m_tokens.accept(";")) {
                continue;
            }
            const bool printsText =
                (m_tokens.sees("print") || m_tokens.sees("printf")) && m_tokens.peek(2).kind == TokenKind::String;
            if (printsText || (m_tokens.sees("using") && m_tokens.sees("namespace", 1))) {
                skipStatement();
                continue;
            }
            m_program.statements.push_back(
                m_tokens.sees("asm") || m_tokens.peek().kind == TokenKind::String ? inlineAssembly() : statement());
            if (!m_program.statements.back().namesType) {
                m_variables.insert(m_program.statements.back().name);
            }
            if (!m_tokens.peek().startsLine && !m_tokens.sees(";")) {
                m_tokens.fail("the end of the statement");
            }
        }
        return std::move(m_program);
    }

private:
    void skipStatement() {
        while (!m_tokens.atEnd() && !m_tokens.sees(";")) {
            m_tokens.take();
        }
    }

    [[nodiscard]] bool seesName() const { return m_tokens.peek().kind == TokenKind::Name; }

    /// `name :` labels a line of a log, unless the name has a value and so is the shape of a layout.
    [[nodiscard]] bool seesLabel() const {
        return seesName() && !seesBlock(m_tokens) &&
               (m_tokens.sees("=", 1) || (m_tokens.sees(":", 1) && !m_variables.contains(m_tokens.peek().text)));
    }

    /// `half_t* name;` or `const cute::half_t* name = …`.
    [[nodiscard]] bool seesPointerDeclaration() const {
        std::size_t star = 0;
        while (star < 6 && (m_tokens.peek(star).kind == TokenKind::Name || m_tokens.sees("::", star))) {
            ++star;
        }
        return star > 0 && !m_variables.contains(m_tokens.peek().text) && m_tokens.sees("*", star) &&
               m_tokens.peek(star + 1).kind == TokenKind::Name &&
               (m_tokens.sees(";", star + 2) || m_tokens.sees("=", star + 2));
    }

    /// The pointer is opaque, so only its type is kept.
    Statement pointerDeclaration() {
        Node type;
        while (!m_tokens.accept("*")) {
            const Token& token = m_tokens.take();
            type = token.text == "const" ? type : Node{NodeKind::Name, token.span, std::string(token.text)};
        }
        Statement parsed{std::string(m_tokens.take().text), {NodeKind::Pointer, type.span, {}, {}, {type}}};
        skipStatement();
        return parsed;
    }

    Statement statement() {
        if (seesPointerDeclaration()) {
            return pointerDeclaration();
        }
        const bool namesType = m_tokens.sees("using") || m_tokens.sees("typedef");
        while (seesName() && m_tokens.peek(1).kind == TokenKind::Name &&
               std::ranges::count(specifiers, m_tokens.peek().text) > 0) {
            m_tokens.take();
        }
        Statement parsed{.namesType = namesType};
        if (seesLabel()) {
            parsed.name = m_tokens.take().text;
            m_tokens.take();
        }
        parsed.value = value();
        if (parsed.name.empty() && seesName() && !m_tokens.peek().startsLine) {
            declare(parsed);
        }
        return parsed;
    }

    /// What was parsed is a type: `Type name = value`, `Type name{}`, `Type name;` or `typedef Type name;`.
    void declare(Statement& parsed) {
        if (!m_tokens.sees("=", 1) && !m_tokens.sees("{", 1) && !m_tokens.sees(";", 1)) {
            return;
        }
        parsed.name = m_tokens.take().text;
        if (m_tokens.accept("=")) {
            parsed.value = value();
        } else if (m_tokens.accept("{")) {
            m_tokens.expect("}", "to end the declaration");
        }
    }

    Node value() {
        if (seesBlock(m_tokens)) {
            return parseBlock(m_tokens, m_expressions);
        }
        Node node = m_expressions.expression();
        if (node.kind == NodeKind::Mnemonic) {
            skipOperands();
        }
        return node;
    }

    void skipOperands() {
        if (m_tokens.sees("{")) {
            skipStatement();
        } else {
            m_tokens.skipLine();
        }
    }

    /// `asm volatile("mma.sync…" …);` stands for its instruction.
    Statement inlineAssembly() {
        const std::size_t begin = m_tokens.peek().span.begin;
        while (!m_tokens.atEnd() && !m_tokens.sees(";")) {
            const Token& token = m_tokens.take();
            const std::string_view mnemonic = leadingMnemonic(trimmed(token.text));
            if (token.kind == TokenKind::String && !mnemonic.empty()) {
                skipStatement();
                return {{}, {NodeKind::Mnemonic, token.span, std::string(mnemonic)}};
            }
        }
        throw InputError(m_tokens.spanFrom(begin), "this text has no instruction that is in the catalogue");
    }

    TokenStream m_tokens;
    Program m_program;
    ExpressionParser m_expressions{m_tokens, m_program};
    std::set<std::string, std::less<>> m_variables;
};

} // namespace

Program parse(std::string_view source) {
    return Parser(source).run();
}

} // namespace warplens
