#pragma once

#include "core/kernel/frontend/source_file.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <deque>

namespace warplens::frontend {

/// A source and its headers after preprocessing. The spans of its tokens lie in a text of its own, so that a token
/// which a macro has made also has a position.
class TranslationUnit {
public:
    enum class Pass : std::uint8_t { Host, Device };

    /// The first of `files` is the source, and they must outlive this object. Each definition is a macro, unless the
    /// source has a template parameter of that name. Throws InputError for input past a limit.
    TranslationUnit(std::span<const SourceFile> files, std::span<const std::string> definitions,
                    const Architecture& architecture, Pass pass);

    /// All tokens of the unit. The last one is a TokenKind::End.
    [[nodiscard]] TokenSpan tokens() const { return m_tokens; }
    [[nodiscard]] TokenSpan tokensIn(Span span) const;
    [[nodiscard]] std::string_view text() const { return m_text; }
    /// A program without statements, which has the preprocessor's assumptions and the values given to template
    /// parameters.
    [[nodiscard]] const Program& program() const { return m_program; }
    /// True if a `-D` gives that template parameter a value.
    [[nodiscard]] bool isGiven(std::string_view parameter) const;
    /// Says why a real compiler might not see this token. It is empty if the compiler certainly does.
    [[nodiscard]] std::string whyUncertain(const Token& token) const;

    /// The source text that produced exactly these tokens, with its macros and its line breaks. If there is no such
    /// text, it gives the tokens' own.
    [[nodiscard]] std::string_view written(Span span) const;
    /// The text of these tokens, with its line breaks, in a form that means the same further down, where a macro may
    /// have changed.
    [[nodiscard]] std::string relocatableText(Span span) const;
    /// The same as relocatableText(), but on one line.
    [[nodiscard]] std::string_view relocatableLine(Span span) const;
    /// Where the tokens stand in the main source, or nothing if they come from a header.
    [[nodiscard]] std::optional<Span> originOf(Span span) const;
    /// The index of the file that a token of the unit came from, and its line there.
    [[nodiscard]] std::pair<std::size_t, std::int64_t> fileAndLineOf(const Token& token) const;
    /// The line of the main source on which the tokens start, or 1 if they come from a header.
    [[nodiscard]] std::int64_t lineOf(Span span) const;

    [[nodiscard]] std::span<const SourceFile> files() const { return m_files; }
    [[nodiscard]] const LexedFile& file(std::size_t index) const { return m_lexed[index]; }
    /// The position at which the spans of that file's tokens start.
    [[nodiscard]] std::size_t baseOf(std::size_t file) const { return m_bases[file]; }
    /// A made-up file with a `#define` for each definition that is a macro.
    [[nodiscard]] const LexedFile& definitions() const { return m_lexed.back(); }
    /// False if this stretch of a file's code lies in a branch of an `#if` that was not taken.
    [[nodiscard]] bool hasKept(TokenSpan code) const { return m_kept.contains(code.data()); }

private:
    void spell(std::vector<Token> tokens);
    [[nodiscard]] std::size_t fileAt(std::size_t origin) const;

    std::span<const SourceFile> m_files;
    std::string m_directives; ///< The text of the file that definitions() returns.
    std::deque<LexedFile> m_lexed;
    std::vector<std::size_t> m_bases; ///< Where each file starts. Positions in m_origins count through all the files.
    std::vector<std::size_t> m_lineEnds; ///< The positions of all line breaks, counted in the same way.
    Program m_program;
    std::string m_text;
    std::vector<Token> m_tokens;
    std::vector<Span> m_origins; ///< For each token, the text that it came from.
    std::set<const Token*> m_kept;
    bool m_hasChangedMacros = false;
    bool m_dependsOnPass; ///< True if its macros may differ from those of the compiler, which makes the device pass.
};

} // namespace warplens::frontend
