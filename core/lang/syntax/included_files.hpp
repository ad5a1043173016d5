#pragma once

#include "core/lang/source/project_files.hpp"
#include "core/lang/syntax/syntax.hpp"

namespace warplens {

class ModuleCache;

/// Reads the headers and the Python modules of one program into its `files`. CuTe, CUTLASS, CUDA and the standard
/// libraries are built in, so their files are never read.
class IncludedFiles {
public:
    static constexpr std::size_t maxFiles = 512;

    /// Without a `project` no file is found.
    IncludedFiles(Program& program, ProjectFiles* project, ModuleCache& cache)
        : m_program(program), m_project(project), m_cache(cache) {}

    /// Serves as the preprocessor's HeaderReader. Throws LimitError past the limit on files.
    [[nodiscard]] std::optional<TokenSpan> header(const Include& include, TokenSpan line);

    /// Parses each module that the program imports, directly or through another, and fills in its `imports`. Throws
    /// LimitError past the limit on files.
    void resolveImports();

private:
    /// Returns the file's index among the program's files, and whether it has just been added there.
    std::pair<std::size_t, bool> add(const ProjectFile& file, Span cause);
    [[nodiscard]] std::string_view nameOfFileAt(Span span) const;
    [[nodiscard]] std::optional<ProjectFile> findModule(std::string_view path, std::string_view from);
    void resolveAmong(const std::vector<Statement>& statements);
    void resolve(const Statement& statement);

    Program& m_program;
    ProjectFiles* m_project;
    ModuleCache& m_cache;
    std::map<std::string_view, std::size_t> m_indices;
    /// The outcome of each search so far, by the dotted path and, if that is relative, the importing file.
    std::map<std::pair<std::string, std::string_view>, std::optional<ProjectFile>> m_modules;
    /// The tokens of each header, by its index.
    std::map<std::size_t, std::shared_ptr<const std::vector<Token>>> m_tokens;
};

} // namespace warplens
