#pragma once

#include "core/kernel/frontend/source_file.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <deque>

namespace warplens::frontend {

/// A source and its headers after the preprocessor. The spans of its tokens lie in a text of its own, so that each
/// token that a macro has made has a place too.
class TranslationUnit {
public:
    enum class Pass : std::uint8_t { Host, Device };

    /// `files`, of which the first is the source, must outlive it. A `-D` is a macro, unless the source has a template
    /// parameter of its name. Throws InputError for input past a limit.
    TranslationUnit(std::span<const SourceFile> files, std::span<const std::string> definitions,
                    const Architecture& architecture, Pass pass);

    /// The last is TokenKind::End.
    [[nodiscard]] TokenSpan tokens() const { return m_tokens; }
    [[nodiscard]] TokenSpan tokensIn(Span span) const;
    [[nodiscard]] std::string_view text() const { return m_text; }
    /// With the assumptions and the template parameters' definitions, but no statements.
    [[nodiscard]] const Program& program() const { return m_program; }
    /// True if a `-D` gives that template parameter a value.
    [[nodiscard]] bool isGiven(std::string_view parameter) const;
    /// Why it is not known whether a compiler has this token. Empty if it is.
    [[nodiscard]] std::string whyUncertain(const Token& token) const;

    /// The text that gave these tokens and no others, with its macros and its lines; or else the tokens' own.
    [[nodiscard]] std::string_view written(Span span) const;
    /// Text with their lines that means the same further down, where a macro may have changed.
    [[nodiscard]] std::string relocatableText(Span span) const;
    /// Likewise on one line.
    [[nodiscard]] std::string_view relocatableLine(Span span) const;
    /// Where the tokens stand in the source itself. Nothing if they are from a header.
    [[nodiscard]] std::optional<Span> originOf(Span span) const;
    /// The line there on which they start; or 1.
    [[nodiscard]] std::int64_t lineOf(Span span) const;

    [[nodiscard]] std::span<const SourceFile> files() const { return m_files; }
    [[nodiscard]] const LexedFile& file(std::size_t index) const { return m_lexed[index]; }
    /// Where the spans of that file's tokens count from.
    [[nodiscard]] std::size_t baseOf(std::size_t file) const { return m_bases[file]; }
    /// A `#define` for each `-D` that is a macro.
    [[nodiscard]] const LexedFile& definitions() const { return m_lexed.back(); }
    /// False for a run of a file's code that lies in no branch that was taken.
    [[nodiscard]] bool hasKept(TokenSpan code) const { return m_kept.contains(code.data()); }

private:
    void spell(std::vector<Token> tokens);
    [[nodiscard]] std::size_t fileAt(std::size_t origin) const;

    std::span<const SourceFile> m_files;
    std::string m_directives; ///< For the definitions.
    std::deque<LexedFile> m_lexed;
    std::vector<std::size_t> m_bases; ///< Origins count through all the files.
    Program m_program;
    std::string m_text;
    std::vector<Token> m_tokens;
    std::vector<Span> m_origins; ///< For each token.
    std::set<const Token*> m_kept;
    bool m_hasChangedMacros = false;
    bool m_dependsOnPass; ///< Its macros may differ from those of the compiler, which makes the device pass.
};

} // namespace warplens::frontend
