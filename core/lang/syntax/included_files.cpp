#include "core/lang/syntax/included_files.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/syntax/module_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace warplens {

std::pair<std::size_t, bool> IncludedFiles::add(const ProjectFile& file, Span cause) {
    const auto [place, isNew] = m_indices.try_emplace(file.name, m_program.files.size());
    if (isNew && m_program.files.size() == maxFiles) {
        throw LimitError(cause,
                         fmt::format("the source includes or imports more than the limit of {} files", maxFiles));
    }
    if (isNew) {
        const Span via = isIncluded(cause) ? m_program.files[cause.begin / spansPerFile - 1].via : cause;
        m_program.files.push_back({std::string(file.name), file.text, via});
    }
    return {place->second, isNew};
}

std::string_view IncludedFiles::nameOfFileAt(Span span) const {
    return isIncluded(span) ? std::string_view(m_program.files[span.begin / spansPerFile - 1].name) : "";
}

std::optional<TokenSpan> IncludedFiles::header(const Include& include, TokenSpan line) {
    if (m_project == nullptr) {
        return std::nullopt;
    }
    const Span directive{line.front().span.begin, line.back().span.end};
    const std::vector<std::string> places =
        m_project->placesOf(include, nameOfFileAt(directive), isLibraryHeader(include.name));
    const std::optional<ProjectFile> file = at(directive, [&] { return m_project->useFirstOf(places); });
    if (!file) {
        if (include.isQuoted && !places.empty()) {
            m_project->noteMissing(places.front());
        }
        return std::nullopt;
    }
    const auto [index, isNew] = add(*file, directive);
    if (isNew) {
        m_tokens[index] = m_cache.tokensOf(m_program.files[index], index);
    }
    return *m_tokens[index];
}

/// `path` is dotted, and starts with full stops if it is relative to the importing file `from`.
std::optional<ProjectFile> IncludedFiles::findModule(std::string_view path, std::string_view from) {
    const std::size_t levels = std::min(path.find_first_not_of('.'), path.size());
    std::string inside(path.substr(levels));
    if (levels == 0 &&
        (inside.empty() || isAmong(inside.substr(0, inside.find('.')), "cutlass cute cuda torch numpy triton math"))) {
        return std::nullopt;
    }
    const auto [known, isNew] = m_modules.try_emplace({std::string(path), levels == 0 ? "" : from});
    if (!isNew) {
        return known->second;
    }
    std::ranges::replace(inside, '.', '/');
    std::vector<std::string> roots{""};
    if (levels == 0) {
        std::ranges::copy(m_project->includeFolders(), std::back_inserter(roots));
    } else {
        std::filesystem::path package = std::filesystem::path(from).parent_path();
        for (std::size_t level = 1; level < levels; ++level) {
            package /= "..";
        }
        roots = {package};
    }
    std::vector<std::string> places;
    for (const std::filesystem::path root : roots) {
        places.push_back(root / inside / "__init__.py");
        if (!inside.empty()) {
            places.push_back(root / (inside + ".py"));
        }
    }
    known->second = m_project->useFirstOf(places);
    return known->second;
}

void IncludedFiles::resolve(const Statement& statement) {
    // The parser leaves the whole path of `import a.b` in `type`, since that statement binds only `a`.
    const std::string path = statement.type.text.empty() ? statement.value.text : statement.type.text;
    const std::string_view from = nameOfFileAt(statement.value.span);
    const std::size_t dot = path.rfind('.');
    std::string member;
    std::optional<ProjectFile> file = path.ends_with('*') ? std::nullopt : findModule(path, from);
    if (!file && dot != std::string::npos && statement.type.text.empty()) {
        member = path.substr(dot + 1);
        file = findModule(path.substr(0, path.find_first_not_of('.') > dot ? dot + 1 : dot), from);
    }
    if (file) {
        m_program.imports[&statement] = {add(*file, statement.value.span).first, std::move(member)};
    }
}

void IncludedFiles::resolveAmong(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
        if (statement.kind == StatementKind::Import) {
            at(statement.value.span, [&] { resolve(statement); });
        }
        resolveAmong(statement.body);
        resolveAmong(statement.otherwise);
    }
}

void IncludedFiles::resolveImports() {
    if (m_project == nullptr) {
        return;
    }
    resolveAmong(m_program.statements);
    for (std::size_t index = 0; index < m_program.files.size(); ++index) {
        IncludedFile& file = m_program.files[index];
        file.statements = m_cache.statementsOf(file, index);
        resolveAmong(*file.statements);
    }
}

} // namespace warplens
