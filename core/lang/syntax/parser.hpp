#pragma once

#include "core/lang/syntax/compiler_question.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <span>
#include <string>
#include <string_view>

namespace warplens {

class ModuleCache;
class ProjectFiles;

/// What a source takes from the project around it.
struct ProjectContext {
    ProjectFiles* files = nullptr;       ///< Finds its headers and modules, and must outlive the program.
    std::span<const std::string> macros; ///< The build's macros, each as `NAME` or `NAME=VALUE`.
    ModuleCache* modules = nullptr;      ///< Without it every header and module is read anew.
    /// What the real compiler has answered so far. It is null if that may not be asked.
    const CompilerAnswers* answers = nullptr;
};

/// Parses whatever was pasted, in the dialect given or else the one detected, and the options that go with it:
/// `definitions` are `NAME=VALUE` or `NAME=undefined`, and `selection` may be empty. Throws InputError only for input
/// past a limit, for text that is not UTF-8 and for a malformed definition; anything else that is not understood
/// becomes a Broken node.
[[nodiscard]] Program parse(std::string_view source, std::optional<Dialect> dialect,
                            std::span<const std::string> definitions, std::string_view selection,
                            const Architecture& architecture, const ProjectContext& project = {});

} // namespace warplens
