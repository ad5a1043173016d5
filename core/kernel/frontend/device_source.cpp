#include "core/kernel/frontend/device_source.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/top_level.hpp"
#include "core/kernel/ptx/debug_info.hpp"
#include "core/kernel/trace/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace warplens::frontend {
namespace {

using Words = std::set<std::string_view>;

bool isBalanced(TokenSpan tokens) {
    int depth = 0;
    for (const Token& token : tokens) {
        depth += static_cast<int>(isAny(token, "( [ {")) - static_cast<int>(isAny(token, ") ] }"));
    }
    return depth == 0;
}

/// The code of a file, with every branch of its `#if`s, since the compiler decides those. A branch that is not taken is
/// left out only where two branches open the same bracket.
std::vector<Token> codeOf(const LexedFile& file, const TranslationUnit& unit) {
    std::vector<Token> code;
    std::size_t kept = 0;
    const auto endSkipped = [&] { code.resize(isBalanced(TokenSpan(code).subspan(kept)) ? code.size() : kept); };
    for (const TokenSpan part : std::views::filter(file.parts(), isCode)) {
        const bool isKept = unit.hasKept(part);
        if (isKept) {
            endSkipped();
        }
        code.insert(code.end(), part.begin(), part.end());
        kept = isKept ? code.size() : kept;
    }
    endSkipped();
    return code;
}

/// The declarations and macros of all files.
class DeclarationIndex {
public:
    DeclarationIndex(const TranslationUnit& unit, bool isSingleSource) : m_isSingleSource(isSingleSource) {
        for (std::size_t file = 0; file < unit.files().size(); ++file) {
            declarations.push_back(declarationsIn(m_code.emplace_back(codeOf(unit.file(file), unit))));
            addMacros(unit.file(file));
        }
        addMacros(unit.definitions());
    }

    /// Adds the words of `tokens`, and those of the macros among them.
    void addWords(Words& words, TokenSpan tokens) const {
        for (std::vector waiting{tokens}; !waiting.empty();) {
            tokens = waiting.back();
            waiting.pop_back();
            for (const std::string_view word : std::views::transform(tokens, identifierOf)) {
                if (const auto macro =
                        !word.empty() && words.insert(word).second ? m_macros.find(word) : m_macros.end();
                    macro != m_macros.end()) {
                    waiting.insert(waiting.end(), macro->second.begin(), macro->second.end());
                }
            }
        }
    }

    [[nodiscard]] bool says(const Declaration& declaration, std::string_view any) const {
        Words words;
        addWords(words, declaration.head);
        return std::ranges::any_of(words, [&](std::string_view word) { return isAmong(word, any); });
    }

    /// True for a function or a variable that device code cannot use.
    [[nodiscard]] bool isOfHost(const Declaration& declaration) const {
        if (m_isSingleSource && declaration.has("namespace") && declaration.has("=") &&
            declaration.tokens[1].is("sycl")) {
            return true; // The header has made that alias.
        }
        // Libraries mark device functions with macros such as CUTE_HOST_DEVICE.
        const auto isMarkOfLibrary = [](const Token& token) { return identifierOf(token).ends_with("_DEVICE"); };
        if (declaration.isType || std::ranges::any_of(declaration.head, isMarkOfLibrary) ||
            says(declaration, "__device__ __global__ __constant__ __shared__ __managed__ constexpr consteval")) {
            return false;
        }
        if (m_isSingleSource && !declaration.body.empty()) {
            return hasAny(declaration.tokens, "main queue handler cout cerr vector string throw");
        }
        if (!declaration.function.empty() && !declaration.has("typedef")) {
            return !declaration.has("default delete");
        }
        return !says(declaration, "const typedef using namespace struct class concept");
    }

    std::vector<std::vector<Declaration>> declarations; ///< The declarations of each file.

private:
    void addMacros(const LexedFile& file) {
        for (const TokenSpan part : file.parts()) {
            if (directiveOf(part) == "define" && part.size() > 3) {
                m_macros[part[2].text].push_back(part.subspan(3));
            }
        }
    }

    bool m_isSingleSource;
    std::deque<std::vector<Token>> m_code;
    std::map<std::string_view, std::vector<TokenSpan>> m_macros;
};

/// The declarations that the words of `kernel` lead to.
std::set<const Declaration*> reachedFrom(const DeclarationIndex& project, const LexedFile& kernel) {
    Words words{"operator"};
    project.addWords(words, kernel.tokens());
    struct Candidate {
        const Declaration* declaration;
        std::vector<std::string_view> names;
        bool isAlwaysWanted;
    };
    std::vector<Candidate> waiting;
    for (const Declaration& declaration : std::views::join(project.declarations)) {
        if (!project.isOfHost(declaration)) {
            // We cannot tell what a macro's call declares, so every such call that is not host code may be needed.
            const bool isCall = declaration.tokens.front().is(declaration.function) && declaration.tokens[1].is("(");
            const bool isMadeByMacro =
                declaration.body.empty() &&
                (isCall || (!declaration.has("__global__") && project.says(declaration, "__global__")));
            waiting.push_back({&declaration, declaration.names(),
                               isMadeByMacro || (declaration.has("using") && declaration.has("namespace"))});
        }
    }
    // A declaration mostly needs earlier ones, so going from the end takes few rounds.
    std::ranges::reverse(waiting);
    std::set<const Declaration*> reached;
    const auto reach = [&](const Candidate& candidate) {
        const bool isWanted =
            candidate.isAlwaysWanted ||
            std::ranges::any_of(candidate.names, [&](std::string_view name) { return words.contains(name); });
        if (isWanted) {
            reached.insert(candidate.declaration);
            project.addWords(words, candidate.declaration->tokens);
        }
        return isWanted;
    };
    while (std::erase_if(waiting, reach) > 0) {
    }
    return reached;
}

class Rewriter {
public:
    /// The spans of the file's tokens count from `base`.
    Rewriter(std::string_view source, std::size_t base) : m_text(source), m_base(base) {
        // Code from a web page has no-break spaces.
        for (std::size_t at = m_text.find("\u00A0"); at != std::string::npos; at = m_text.find("\u00A0", at)) {
            m_text.replace(at, 2, "  ");
        }
    }

    void blank(TokenSpan tokens) {
        for (const Token& token : tokens) {
            const auto characters =
                std::span(m_text).subspan(token.span.begin - m_base, token.span.end - token.span.begin);
            std::ranges::replace_if(characters, [](char character) { return character != '\n'; }, ' ');
        }
    }

    void markFunction(const Declaration& function, bool isKernel) {
        const TokenSpan body = function.body;
        for (std::size_t at = 0; at + 1 < body.size(); ++at) {
            if (isKernel && body[at].is("return") && body[at + 1].is(";")) {
                m_insertions[body[at].span.begin] += fmt::format("{{asm volatile(\"{}\");", trace::returnMarker);
                m_insertions[body[at + 1].span.end] += " } ";
            }
            if (body[at].is("__shared__")) {
                const TokenSpan rest = body.subspan(at);
                const auto end = std::ranges::find_if(rest, [](const Token& token) { return token.is(";"); });
                pointAt(declarationsIn({rest.begin(), end == rest.end() ? end : end + 1}));
            }
        }
    }

    [[nodiscard]] std::string finish() const {
        std::string text;
        std::size_t done = 0;
        for (const auto& [place, insertion] : m_insertions) {
            text.append(m_text, done, place - m_base - done).append(insertion);
            done = place - m_base;
        }
        return text.append(m_text, done);
    }

private:
    /// Adds a pointer to each shared array of a plain declaration, such as `__shared__ float a[4][4], b;`.
    void pointAt(const std::vector<Declaration>& statement) {
        if (statement.size() != 1 || statement.front().isType || !statement.front().function.empty() ||
            !statement.front().tokens.back().is(";")) {
            return;
        }
        Declaration declarators = statement.front();
        for (std::size_t at = 0; at < statement.front().tokens.size(); at = closing(statement.front().tokens, at) + 1) {
            if (statement.front().tokens[at].is(">")) {
                declarators.tokens = statement.front().tokens.subspan(at + 1); // Past the arguments of a template.
            }
        }
        for (const std::string_view name : declarators.names()) {
            m_insertions[declarators.tokens.back().span.end] +=
                fmt::format(" {{ auto* volatile {0}{1} = &{1}; }}", ptx::shapePrefix, name);
        }
    }

    std::string m_text;
    std::size_t m_base;
    std::map<std::size_t, std::string> m_insertions;
};

/// How many tokens of a function's body reach to the end of the last statement that has a shared array.
std::size_t lengthWithShared(TokenSpan body, const DeclarationIndex& project) {
    std::size_t length = 0;
    for (std::size_t at = 0, start = 0; at < body.size(); at = closing(body, at) + 1) {
        if (body[at].is(";") && (at + 1 == body.size() || !isAny(body[at + 1], "else while"))) {
            length = project.says({.head = body.subspan(start, at - start)}, "__shared__") ? at + 1 : length;
            start = at + 1;
        } else if (closing(body, at) + 1 == body.size() && project.says({.head = body.subspan(start)}, "__shared__")) {
            return body.size();
        }
    }
    return length;
}

void keep(Rewriter& rewriter, const DeclarationIndex& project, Declaration declaration, bool isForTypes) {
    if (!declaration.isType) {
        const bool isKernel = project.says(declaration, "__global__");
        if (isKernel && isForTypes) {
            const std::size_t length = lengthWithShared(declaration.body, project);
            rewriter.blank(declaration.body.subspan(length));
            declaration.body = declaration.body.first(length);
        }
        rewriter.markFunction(declaration, isKernel);
        return;
    }
    for (const Declaration& member : declarationsIn(declaration.has("enum") ? TokenSpan() : declaration.body)) {
        if (!member.function.empty() && project.isOfHost(member)) {
            rewriter.blank(member.tokens);
        } else if (!member.isType) {
            rewriter.markFunction(member, false);
        }
    }
}

} // namespace

std::vector<SourceFile> devicePartOf(const TranslationUnit& unit, const Wanted& wanted) {
    const DeclarationIndex project(unit, wanted.isSingleSource);
    const std::string roots = wanted.kernel + '\n' + wanted.addition;
    const std::set<const Declaration*> reached = reachedFrom(project, LexedFile(roots));
    std::vector<SourceFile> parts(unit.files().begin(), unit.files().end());
    for (std::size_t file = 0; file < parts.size(); ++file) {
        Rewriter rewriter(parts[file].text, unit.baseOf(file));
        for (const Declaration& declaration : project.declarations[file]) {
            if (reached.contains(&declaration)) {
                keep(rewriter, project, declaration, wanted.isForTypes);
            } else {
                rewriter.blank(declaration.tokens);
            }
        }
        parts[file].text = rewriter.finish();
    }
    parts.front().text +=
        wanted.addition.empty() ? "" : fmt::format("\n#line 1 \"{}\"\n{}", additionName, wanted.addition);
    return parts;
}

bool declaresFunction(std::string_view source, std::string_view name) {
    const LexedFile file(source);
    const std::vector<Token> code = allCodeOf(file);
    return std::ranges::count(declarationsIn(code), name, &Declaration::function) > 0;
}

} // namespace warplens::frontend
