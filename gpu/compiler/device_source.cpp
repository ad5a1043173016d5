#include "gpu/compiler/device_source.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/ptx/debug_info.hpp"
#include "core/kernel/trace/launch.hpp"
#include "gpu/compiler/declarations.hpp"
#include "gpu/compiler/locals.hpp"
#include "gpu/compiler/source_tokens.hpp"
#include "gpu/sycl/sycl_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace warplens::compiler {
namespace {

using Words = std::set<std::string_view>;

/// `text` with the values of the constants and aliases among `locals` in place of their names.
std::string withoutLocals(std::string text, std::span<const Local> locals) {
    constexpr std::size_t longest = 1000;
    for (const Local& local : locals | std::views::reverse) {
        const bool isAlias = local.type.empty() && local.rest.size() > 3 && local.rest[2] == "=";
        const TokenSpan value = isAlias ? local.rest.subspan(3) : local.value;
        const std::string before = text;
        const SourceTokens tokens(before);
        for (const std::string_view token : tokens.code | std::views::reverse) {
            if (token == local.name && !value.empty() && text.size() < longest) {
                text.replace(token.data() - before.data(), token.size(),
                             isAlias || value.size() == 1 ? std::string(textOf(value))
                                                          : fmt::format("({})", textOf(value)));
            }
        }
    }
    return text;
}

/// The files' declarations and macros.
class Project {
public:
    explicit Project(std::span<const SourceFile> files, bool isSingleSource = false)
        : m_isSingleSource(isSingleSource) {
        m_tokens.reserve(files.size());
        for (const SourceFile& file : files) {
            const SourceTokens& tokens = m_tokens.emplace_back(file.text);
            declarations.push_back(declarationsIn(tokens.code));
            for (const std::vector<std::string_view>& directive : tokens.directives) {
                if (directive.size() > 2 && directive.front() == "define") {
                    m_macros[directive[1]].insert(directive.begin() + 2, directive.end());
                }
            }
        }
    }

    /// Adds the words of `tokens`, and those of the macros among them.
    void addWords(Words& words, TokenSpan tokens) const {
        std::vector<std::string_view> waiting(tokens.begin(), tokens.end());
        while (!waiting.empty()) {
            const std::string_view word = waiting.back();
            waiting.pop_back();
            if (const auto macro = m_macros.find(word);
                isWord(word) && words.insert(word).second && macro != m_macros.end()) {
                waiting.insert(waiting.end(), macro->second.begin(), macro->second.end());
            }
        }
    }

    [[nodiscard]] bool says(const Declaration& declaration, std::initializer_list<std::string_view> any) const {
        Words words;
        addWords(words, declaration.head);
        return std::ranges::any_of(any, [&](std::string_view word) { return words.contains(word); });
    }

    /// A function or a variable that device code cannot use.
    [[nodiscard]] bool isOfHost(const Declaration& declaration) const {
        const auto isOfLibrary = [](std::string_view word) {
            return word.ends_with("_DEVICE");
        }; // As in CUTE_HOST_DEVICE.
        if (m_isSingleSource && declaration.has("namespace") && declaration.has("=") &&
            declaration.tokens[1] == "sycl") {
            return true; // The header has made that alias.
        }
        if (declaration.isType || std::ranges::any_of(declaration.head, isOfLibrary) ||
            says(declaration,
                 {"__device__", "__global__", "__constant__", "__shared__", "__managed__", "constexpr", "consteval"})) {
            return false;
        }
        if (m_isSingleSource && !declaration.body.empty()) {
            return std::ranges::any_of(declaration.tokens, [](std::string_view word) {
                return isAmong(word, "main queue handler cout cerr vector string throw");
            });
        }
        if (!declaration.function.empty() && !declaration.has("typedef")) {
            return !declaration.has("default") && !declaration.has("delete");
        }
        return !says(declaration, {"const", "typedef", "using", "namespace", "struct", "class", "concept"});
    }

    [[nodiscard]] std::string launchArgumentsOf(std::string_view name) const {
        for (const Declaration& caller : std::views::join(declarations)) {
            const TokenSpan code = caller.tokens;
            for (auto at = std::ranges::find(code, name); at != code.end(); at = std::find(at + 1, code.end(), name)) {
                const TokenSpan call(at + 1, std::find_if(at, code.end(), [](std::string_view token) {
                                         return token == "(" || token == ";";
                                     }));
                const std::string_view text = call.empty() ? "" : textOf(call);
                if (text.find("<<<") != std::string_view::npos) {
                    return withoutLocals(std::string(trimmed(text.substr(0, text.find("<<<")))),
                                         localsOf(code, at - code.begin()));
                }
            }
        }
        return {};
    }

    std::vector<std::vector<Declaration>> declarations; ///< For each file.

private:
    bool m_isSingleSource;
    std::vector<SourceTokens> m_tokens;
    std::map<std::string_view, Words> m_macros;
};

/// The declarations that the words of `kernel` lead to.
std::set<const Declaration*> reachedFrom(const Project& project, std::string_view kernel) {
    Words words{"operator"};
    project.addWords(words, SourceTokens(kernel).code);
    std::vector<std::pair<const Declaration*, std::vector<std::string_view>>> waiting;
    for (const std::vector<Declaration>& ofFile : project.declarations) {
        for (const Declaration& declaration : ofFile) {
            if (!project.isOfHost(declaration)) {
                waiting.emplace_back(&declaration, declaration.names());
            }
        }
    }
    std::set<const Declaration*> reached;
    const auto reach = [&](const auto& entry) {
        const Declaration& declaration = *entry.first;
        // What a macro's call declares is not known, and all that is not of the host may be needed.
        const bool isCall = declaration.function == declaration.tokens.front() && declaration.tokens[1] == "(";
        const bool isMadeByMacro =
            declaration.body.empty() &&
            (isCall || (!declaration.has("__global__") && project.says(declaration, {"__global__"})));
        const bool isWanted =
            isMadeByMacro || (declaration.has("using") && declaration.has("namespace")) ||
            std::ranges::any_of(entry.second, [&](std::string_view name) { return words.contains(name); });
        if (isWanted) {
            reached.insert(&declaration);
            project.addWords(words, declaration.tokens);
        }
        return isWanted;
    };
    for (std::size_t before = waiting.size() + 1; waiting.size() < before;) {
        before = waiting.size();
        std::erase_if(waiting, reach);
    }
    return reached;
}

class Rewriter {
public:
    explicit Rewriter(std::string_view source) : m_source(source), m_text(source) {
        // Code from a web page has no-break spaces.
        for (std::size_t at = m_text.find("\u00A0"); at != std::string::npos; at = m_text.find("\u00A0", at)) {
            m_text.replace(at, 2, "  ");
        }
    }

    void blank(TokenSpan tokens) {
        for (const std::string_view token : tokens) {
            const std::span<char> characters = std::span(m_text).subspan(placeOf(token), token.size());
            std::ranges::replace_if(characters, [](char character) { return character != '\n'; }, ' ');
        }
    }

    void markFunction(const Declaration& function, bool isKernel) {
        const TokenSpan body = function.body;
        for (std::size_t at = 0; at + 1 < body.size(); ++at) {
            if (isKernel && body[at] == "return" && body[at + 1] == ";") {
                m_insertions[placeOf(body[at])] += fmt::format("{{asm volatile(\"{}\");", trace::returnMarker);
                m_insertions[placeOf(body[at + 1]) + 1] += " } ";
            }
            if (body[at] == "__shared__") {
                pointAt(declarationsIn(
                    TokenSpan(body.begin() + static_cast<std::ptrdiff_t>(at), endOfStatement(body.subspan(at)))));
            }
        }
    }

    [[nodiscard]] std::string finish() const {
        std::string text;
        std::size_t done = 0;
        for (const auto& [place, insertion] : m_insertions) {
            text.append(m_text, done, place - done).append(insertion);
            done = place;
        }
        return text.append(m_text, done);
    }

private:
    [[nodiscard]] std::size_t placeOf(std::string_view token) const { return token.data() - m_source.data(); }

    static TokenSpan::iterator endOfStatement(TokenSpan tokens) {
        const auto end = std::ranges::find(tokens, ";");
        return end == tokens.end() ? end : end + 1;
    }

    /// Only for a plain declaration, such as `__shared__ float a[4][4], b;`.
    void pointAt(const std::vector<Declaration>& statement) {
        if (statement.size() != 1 || statement.front().isType || !statement.front().function.empty() ||
            statement.front().tokens.back() != ";") {
            return;
        }
        Declaration declarators = statement.front();
        while (std::ranges::count(declarators.tokens, ">") > 0) {
            declarators.tokens = declarators.tokens.subspan(1); // Past the arguments of a template.
        }
        for (const std::string_view name : declarators.names()) {
            m_insertions[placeOf(declarators.tokens.back()) + 1] +=
                fmt::format(" {{ auto* volatile {0}{1} = &{1}; }}", ptx::shapePrefix, name);
        }
    }

    std::string_view m_source;
    std::string m_text;
    std::map<std::size_t, std::string> m_insertions;
};

void keep(Rewriter& rewriter, const Project& project, const Declaration& declaration) {
    if (!declaration.isType) {
        rewriter.markFunction(declaration, project.says(declaration, {"__global__"}));
        return;
    }
    for (const Declaration& member :
         declaration.has("enum") ? std::vector<Declaration>() : declarationsIn(declaration.body)) {
        if (!member.function.empty() && project.isOfHost(member)) {
            rewriter.blank(member.tokens);
        } else if (!member.isType) {
            rewriter.markFunction(member, false);
        }
    }
}

} // namespace

std::vector<Include> includesOf(std::string_view source) {
    std::vector<Include> includes;
    for (const std::vector<std::string_view>& directive : SourceTokens(source).directives) {
        const std::string_view name =
            directive.size() > 1 && directive.front() == "include" ? textOf(TokenSpan(directive).subspan(1)) : "";
        if (name.size() > 2 && (name.front() == '"' || name.front() == '<')) {
            includes.push_back({std::string(name.substr(1, name.size() - 2)), name.front() == '"'});
        }
    }
    return includes;
}

bool isPlainKernel(std::string_view source) {
    if (!holds(source, "__global__")) {
        return isSycl(source);
    }
    const auto isOfCute = [](std::string_view word) {
        return isAmong(
            word, "cute cutlass Layout Shape Stride Int Swizzle TiledMMA TiledCopy MMA_Atom Copy_Atom "
                  "make_layout make_shape "
                  "make_tensor make_tiled_mma make_tiled_copy get_slice get_thread_slice local_tile local_partition");
    };
    const SourceTokens tokens(source);
    return std::ranges::count(tokens.code, "__global__") > 0 && std::ranges::none_of(tokens.code, isOfCute);
}

std::vector<std::string> kernelsIn(std::span<const SourceFile> files) {
    const Project project(files);
    std::vector<std::string> kernels;
    for (const std::vector<Declaration>& ofFile : project.declarations) {
        for (const Declaration& declaration : ofFile) {
            if (declaration.function.empty() || declaration.tokens.size() < declaration.head.size() + 2 ||
                !project.says(declaration, {"__global__"})) {
                continue;
            }
            const std::string name =
                declaration.scope + std::string(declaration.function) + project.launchArgumentsOf(declaration.function);
            if (std::ranges::count(kernels, name) == 0) {
                kernels.push_back(name);
            }
        }
    }
    return kernels;
}

std::vector<SourceFile> devicePartOf(std::span<const SourceFile> files, std::string_view kernel, bool isSingleSource) {
    const Project project(files, isSingleSource);
    const std::set<const Declaration*> reached = reachedFrom(project, kernel);
    std::vector<SourceFile> parts(files.begin(), files.end());
    for (std::size_t file = 0; file < files.size(); ++file) {
        Rewriter rewriter(files[file].text);
        for (const Declaration& declaration : project.declarations[file]) {
            if (reached.contains(&declaration)) {
                keep(rewriter, project, declaration);
            } else {
                rewriter.blank(declaration.tokens);
            }
        }
        parts[file].text = rewriter.finish();
    }
    return parts;
}

} // namespace warplens::compiler
