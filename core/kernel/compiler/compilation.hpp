#pragma once

// From a user's file to what NVRTC is asked, and from its answer to a module.

#include "core/base/diagnostic.hpp"
#include "core/base/file_access.hpp"
#include "core/hardware/architecture.hpp"
#include "core/kernel/frontend/source_file.hpp"
#include "core/kernel/ptx/module.hpp"

#include <functional>

namespace warplens::frontend {
class TranslationUnit;
} // namespace warplens::frontend

namespace warplens::compiler {

using frontend::SourceFile;

inline constexpr std::string_view mainName = "warplens-source.cu";
inline constexpr std::string_view preludeName = "warplens-prelude.h";

/// Where the compiler finds the stand-ins for headers that the user does not supply. It is no folder on disk.
inline constexpr std::string_view stubFolder = "/warplens-stubs";

/// A header's name is its path from the main file's folder, or an absolute one.
struct Source {
    std::vector<SourceFile> files;        ///< The user's own, the main one first.
    std::vector<std::string> missing;     ///< The other headers that they include, as they spell them.
    std::vector<SourceFile> unreferenced; ///< Those of a document that only a macro could lead to.
    std::vector<std::string> definitions;
    std::vector<std::string> includeFolders;
    FileAccess access;
    Architecture architecture;
};

struct Request {
    std::vector<SourceFile> files; ///< The first is compiled. The others come before those on disk.
    std::vector<std::string> options;
    std::string kernel;
    FileAccess access;
};

/// A file that the compiler looked for.
struct Lookup {
    enum class Outcome : std::uint8_t { Absent, Found, Read };

    std::string name; ///< As the compiler spelt it.
    Outcome outcome = Outcome::Absent;
    std::string path;   ///< Where it was looked for on disk. Empty for a file of the request.
    std::string digest; ///< Of what was at that path.
    bool isOfToolkit = false;
};

/// Equal for equal contents. Empty if there is no ordinary file at `path`.
[[nodiscard]] std::string digestOfFile(const std::string& path);

struct Answer {
    std::string ptx; ///< Empty if it failed.
    std::string log;
    std::string symbol; ///< The kernel's. Empty if the compiler did not say.
    std::string cubin;  ///< From NVRTC, for an `sm_` architecture.
    std::vector<Lookup> lookups;
};

/// Throws ToolError if there is no compiler, or it dies or hangs, and Cancelled.
using Compile = std::function<Answer(const Request&)>;

struct Compiled {
    ptx::Module module;
    std::size_t kernel = 0; ///< In its functions.
};

/// A diagnostic without a message, whose hint names the user's headers that were not found, if any.
[[nodiscard]] Diagnostic hintOnMissingHeaders(const Source& source);

/// For the kernel of that full name in `unit`, which has the source's files. The request lacks the architecture and the
/// kind of debug data. `isSingleSource` is as for devicePartOf(). Throws InputError.
[[nodiscard]] Request requestFor(const Source& source, const frontend::TranslationUnit& unit, const std::string& kernel,
                                 bool isSingleSource = false);

/// Throws InputError with the compiler's first error, and its line of `source`.
[[nodiscard]] Compiled compiledFrom(Answer answer, const Request& request, std::string_view source);

/// The line of a compiler's log that has its first error. Empty if there is none.
[[nodiscard]] std::string_view firstErrorIn(std::string_view log);

/// The headers that were included but not found, apart from those of the system and the toolkit.
[[nodiscard]] std::vector<std::string> missingHeadersIn(const Answer& answer);

/// True if the request is confined, and that may be why it failed or lacks a header.
[[nodiscard]] bool needsTrust(const Request& request, const Answer& answer);

/// `message`, with the hint that the document may need the user's trust.
[[nodiscard]] Diagnostic forWantOfTrust(std::string message);

} // namespace warplens::compiler
