#include "core/lang/syntax/parser.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/source/paste_artifacts.hpp"
#include "core/lang/syntax/cpp_parser.hpp"
#include "core/lang/syntax/detection.hpp"
#include "core/lang/syntax/included_files.hpp"
#include "core/lang/syntax/module_cache.hpp"
#include "core/lang/syntax/preprocessor.hpp"
#include "core/lang/syntax/python_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

namespace warplens {
namespace {

bool hasStaticMark(std::span<const Token> tokens) {
    return std::ranges::any_of(
        tokens, [](const Token& token) { return token.kind == TokenKind::Number && token.number.isStatic(); });
}

/// In Python a bare integer is static, except on a line that C++ printed.
void makeStaticByLine(std::span<Token> tokens) {
    while (!tokens.empty()) {
        const std::span<Token> line(tokens.begin(), std::find_if(tokens.begin() + 1, tokens.end(),
                                                                 [](const Token& token) { return token.startsLine; }));
        if (!hasStaticMark(line)) {
            makeBareIntegersStatic(line);
        }
        tokens = tokens.subspan(line.size());
    }
}

/// The source and its options, which share the preprocessor and the rule for bare integers.
class Reader {
public:
    Reader(std::string_view source, std::optional<Dialect> dialect, const Architecture& architecture,
           const ProjectContext& project)
        : m_chosen(dialect),
          m_files(m_program, project.files, project.modules != nullptr ? *project.modules : m_ownCache),
          m_buildMacros(project.macros), m_nextBase(source.size() + 1) {
        m_program.architecture = architecture;
        CleanText& text = m_texts.emplace_back(source);
        removePasteArtifacts(text);
        lex(text);
        if (!m_signs.hasCode) {
            CleanText& bare = m_texts.emplace_back(text);
            uncomment(bare);
            lex(bare);
            if (!m_signs.hasPrintedForms) {
                m_texts.pop_back();
                lex(text);
            }
        }
        m_source = &m_texts.back();
        if (m_signs.hasPrintedForms && !m_signs.isProgram) {
            m_program.warnings = repairPrinted(m_texts.back());
            lex(*m_source);
        }
        m_program.language = m_signs.language(Language::Cpp);
        if (dialect == Dialect::Cpp || dialect == Dialect::Python) {
            m_program.language = dialect == Dialect::Cpp ? Language::Cpp : Language::Python;
        }
    }

    void addDefinition(const std::string& definition) {
        const std::size_t sign = definition.find('=');
        const std::string_view name = trimmed(std::string_view(definition).substr(0, sign));
        const auto isPart = [](char letter) { return isNameCharacter(letter) || letter == '.' || letter == ':'; };
        if (sign == std::string::npos || name.empty() || !std::ranges::all_of(name, isPart)) {
            throw InputError(
                fmt::format("a definition is written NAME=VALUE, but this is '{}'", shortened(definition, 80)));
        }
        const std::string_view value = trimmed(std::string_view(definition).substr(sign + 1));
        if (value == "undefined") {
            m_program.undefinedMacros.emplace(name);
            return;
        }
        if (const std::int64_t sm = name == "__CUDA_ARCH__" ? parseNumber(value).value_or(0) / 10 : 0;
            sm > 0 && sm < 1000 && sm != m_program.architecture.sm) {
            m_program.architecture = Architecture::portable(static_cast<int>(sm));
        }
        const CleanText& text = addText(m_program.definitions.emplace_back(
                                            OptionText{Setting::Kind::Definition, definition, {}, std::string(name)}),
                                        sign + 1);
        m_preprocessor.supply(name, tokenize(text, text.text(), Language::Cpp));
        m_variables.push_back(name);
    }

    Program finish(std::string_view selection, const CompilerAnswers* answers) {
        m_program.selection = {Setting::Kind::Selection, std::string(selection)};
        addText(m_program.selection, 0);
        try {
            m_program.language == Language::Python ? readPython() : readCpp();
        } catch (const InputError& error) {
            throw LimitError(locatedInSource(error.diagnostic(), m_program));
        }
        m_program.dialect = m_chosen.value_or(m_program.dialect);
        auto text = m_texts.end() - std::ssize(m_program.definitions) - 1;
        for (OptionText& definition : m_program.definitions) {
            definition.statements = readOption(*text++);
        }
        m_program.selection.statements = readOption(*text);
        if (answers != nullptr && m_program.language == Language::Cpp) {
            readAnswers(*answers);
        }
        return std::move(m_program);
    }

private:
    void lex(const CleanText& text) {
        m_tokens = tokenize(text, text.text(), Language::Cpp);
        m_signs = evidenceIn(text.text(), m_tokens);
    }

    const CleanText& addText(OptionText& option, std::size_t from) {
        option.span = {m_nextBase, m_nextBase + option.text.size() + 1};
        m_nextBase = option.span.end + 1;
        return m_texts.emplace_back(m_optionTexts.emplace_back(option.text.substr(from)), option.span.begin);
    }

    static std::vector<Statement> python(const CleanText& text, bool readsPrinted) {
        std::vector<Token> tokens = tokenize(text, text.text(), Language::Python);
        makeStaticByLine(tokens);
        TokenStream stream(tokens);
        return parsePython(stream, text, readsPrinted);
    }

    void readPython() {
        m_program.statements = python(*m_source, m_signs.hasPrintedForms);
        m_files.resolveImports();
        m_program.dialect = m_signs.hasPrintedForms ? Dialect::Printed : Dialect::Python;
        m_program.bareIsStatic = true;
    }

    /// Whether bare integers are static, and whether a bare tuple is one, shows only once the text has been parsed. So
    /// printed text is parsed again.
    std::vector<Statement> cpp(std::vector<Token> tokens, const LanguageEvidence& evidence, Commas commas,
                               bool& bareIsStatic, bool& isPrinted) {
        const bool isMarked = hasStaticMark(tokens);
        bool hasLayout = false;
        const auto once = [&] {
            TokenStream stream(tokens);
            CppParser parser(stream, {evidence.isProgram, evidence.hasPrintedForms, m_variables, commas});
            std::vector<Statement> statements = parser.run();
            isPrinted = parser.hasSeenPrinted() || (evidence.hasPrintedForms && !evidence.isProgram);
            hasLayout = parser.hasSeenLayout();
            return statements;
        };
        std::vector<Statement> statements = once();
        if (hasLayout && std::exchange(commas, Commas::Nowhere) != Commas::Nowhere) {
            statements = once();
        }
        const Dialect dialect = m_chosen.value_or(isPrinted ? Dialect::Printed : Dialect::Cpp);
        bareIsStatic = !isMarked && (bareIsStatic || dialect != Dialect::Cpp);
        if (!bareIsStatic) {
            return statements;
        }
        makeBareIntegersStatic(tokens);
        return once();
    }

    /// Defines the macros of the project's build, except those to which the user gives another value.
    void defineBuildMacros() {
        for (const std::string_view macro : m_buildMacros) {
            const std::string_view name = macro.substr(0, macro.find('='));
            if (std::ranges::count(m_variables, name) == 0 && !m_program.undefinedMacros.contains(name)) {
                m_buildDirectives += fmt::format("#define {} {}\n", name,
                                                 name == macro ? "1" : printable(macro.substr(name.size() + 1)));
            }
        }
        // Their spans lie past those of the options, so a diagnostic about one points nowhere.
        const CleanText& text = m_buildText.emplace(CleanText::forCompiler(m_buildDirectives, m_nextBase));
        static_cast<void>(m_preprocessor.run(tokenize(text, text.text(), Language::Cpp)));
    }

    void readCpp() {
        defineBuildMacros();
        std::vector<Token> tokens = m_preprocessor.run(m_tokens);
        m_tokens = {};
        m_program.hasStaticMark = hasStaticMark(tokens);
        bool isPrinted = false;
        const bool declares = std::ranges::any_of(tokens, [](const Token& token) { return token.is("auto"); });
        Commas commas = declares && !m_chosen ? Commas::InMakers : Commas::Nowhere;
        commas = m_chosen.value_or(m_signs.isProgram ? Dialect::Cpp : Dialect::Printed) == Dialect::Cpp
                     ? Commas::Everywhere
                     : commas;
        m_program.statements = cpp(std::move(tokens), m_signs, commas, m_program.bareIsStatic, isPrinted);
        m_program.dialect = isPrinted ? Dialect::Printed : Dialect::Cpp;
        for (const Macro& macro : m_preprocessor.constants()) {
            try {
                m_program.macros.push_back(
                    {.kind = StatementKind::Declaration,
                     .span = macro.name.span,
                     .target = Node{NodeKind::Name, macro.name.span, std::string(macro.name.text)},
                     .value = parseCppExpression(macro.body),
                     .isAuxiliary = true,
                     .assumption = macro.name.assumption});
            } catch (const InputError&) {
                continue; // Most macros are no expressions.
            }
        }
    }

    std::vector<Statement> readOption(const CleanText& text) {
        const std::vector<Token> tokens = tokenize(text, text.text(), Language::Cpp);
        const LanguageEvidence evidence = evidenceIn(text.text(), tokens);
        if (evidence.language(m_program.language) == Language::Python) {
            return python(text, evidence.hasPrintedForms);
        }
        bool bareIsStatic = m_program.bareIsStatic;
        bool isPrinted = false;
        return cpp(m_preprocessor.run(tokens), evidence, Commas::Nowhere, bareIsStatic, isPrinted);
    }

    /// The compiler has expanded all macros in an answer already.
    void readAnswers(const CompilerAnswers& answers) {
        m_program.asksCompiler = true;
        for (const auto& [question, spelling] : answers) {
            OptionText& answer =
                m_program.answers.emplace_back(OptionText{Setting::Kind::Compiler, spelling, {}, question});
            const CleanText& text = addText(answer, 0);
            const std::vector<Token> tokens = tokenize(text, text.text(), Language::Cpp);
            TokenStream stream(tokens);
            answer.statements = CppParser(stream, {}).run();
        }
    }

    std::optional<Dialect> m_chosen;
    Program m_program;
    ModuleCache m_ownCache;
    IncludedFiles m_files;
    std::span<const std::string> m_buildMacros;
    Preprocessor m_preprocessor{
        m_program, [this](const Include& include, TokenSpan line) { return m_files.header(include, line); }};
    std::string m_buildDirectives;
    std::optional<CleanText> m_buildText;
    std::deque<std::string> m_optionTexts;
    std::deque<CleanText> m_texts; ///< The text of the source comes first, followed by one for each option.
    const CleanText* m_source = nullptr;
    std::size_t m_nextBase;
    std::vector<Token> m_tokens;
    LanguageEvidence m_signs;
    std::vector<std::string_view> m_variables;
};

} // namespace

Program parse(std::string_view source, std::optional<Dialect> dialect, std::span<const std::string> definitions,
              std::string_view selection, const Architecture& architecture, const ProjectContext& project) {
    Reader reader(source, dialect, architecture, project);
    for (const std::string& definition : definitions) {
        reader.addDefinition(definition);
    }
    return reader.finish(selection, project.answers);
}

} // namespace warplens
