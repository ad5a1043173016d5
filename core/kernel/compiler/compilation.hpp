#pragma once

// Turns a user's file into a request for NVRTC, and NVRTC's answer into a parsed module.

#include "core/base/diagnostic.hpp"
#include "core/base/file_access.hpp"
#include "core/hardware/architecture.hpp"
#include "core/kernel/frontend/source_file.hpp"
#include "core/kernel/ptx/module.hpp"

#include <functional>

namespace warplens::frontend {
class TranslationUnit;
struct Wanted;
} // namespace warplens::frontend

namespace warplens::compiler {

using frontend::SourceFile;

inline constexpr std::string_view mainName = "warplens-source.cu";
inline constexpr std::string_view preludeName = "warplens-prelude.h";

/// The folder in which the compiler finds stand-ins for the headers that the user does not supply. It does not exist on
/// disk.
inline constexpr std::string_view stubFolder = "/warplens-stubs";

/// A user's source with everything that is needed to compile it. A header is named by its path from the main file's
/// folder, or by an absolute path.
struct Source {
    std::vector<SourceFile> files;    ///< The user's own files, with the main one first.
    std::vector<std::string> missing; ///< The other headers that those files include, as the `#include` spells them.
    /// Headers that a document carries, but that only an `#include` with a macro could name.
    std::vector<SourceFile> unreferenced;
    std::vector<std::string> definitions;
    std::vector<std::string> includeFolders;
    FileAccess access;
    Architecture architecture;
};

/// Everything that a compiler is given for one compilation.
struct Request {
    std::vector<SourceFile> files; ///< The first file is compiled. The others take precedence over files on disk.
    std::vector<std::string> options;
    std::string kernel; ///< A constant expression for the kernel, which is usually just its name.
    FileAccess access;
};

/// A file that the compiler looked for.
struct Lookup {
    enum class Outcome : std::uint8_t { Absent, Found, Read };

    std::string name; ///< The file's name as the compiler spelt it.
    Outcome outcome = Outcome::Absent;
    std::string path;   ///< Where it was looked for on disk. It is empty for a file that the request supplied.
    std::string digest; ///< The result of digestOfFile() for that path.
    bool isOfToolkit = false;
};

/// A hash of a file's contents. It is empty if there is no ordinary file at `path`.
[[nodiscard]] std::string digestOfFile(const std::string& path);

/// The result of one compilation.
struct Answer {
    std::string ptx; ///< The compiled code, which is empty if the compilation failed.
    std::string log;
    std::string symbol; ///< The kernel's mangled name. It is empty if the compiler did not say.
    std::string cubin;  ///< The machine code, which only NVRTC gives, and only for an `sm_` architecture.
    std::vector<Lookup> lookups;
};

/// Runs a compiler. It throws ToolError if there is none, or if it dies or hangs, and it can throw Cancelled.
using Compile = std::function<Answer(const Request&)>;

struct Compiled {
    ptx::Module module;
    std::size_t kernel = 0; ///< The kernel's index in ptx::Module::functions.
};

/// A diagnostic without a message, whose hint names the user's headers that were not found, if any.
[[nodiscard]] Diagnostic hintOnMissingHeaders(const Source& source);

/// Makes the request that compiles one kernel. `unit` must have been made from the source's files. The caller adds the
/// architecture and the kind of debug data. Throws InputError.
[[nodiscard]] Request requestFor(const Source& source, const frontend::TranslationUnit& unit,
                                 const frontend::Wanted& wanted);

/// Numbers the lines of the source and of the user's own headers.
[[nodiscard]] ptx::SourceLines linesOf(const Source& source);

/// Replaces the path in each `.file` directive for which `nameOf` gives the name of one of a request's files.
[[nodiscard]] std::string withNamesOfRequest(const std::string& ptx,
                                             const std::function<std::string(const std::string& path)>& nameOf);

/// Parses a compiler's answer. If it failed, this throws InputError with its errors, placed in `source`.
[[nodiscard]] Compiled compiledFrom(Answer answer, const Request& request, std::string_view source,
                                    const ptx::SourceLines& lines = ptx::SourceLines(mainName));

/// The headers that were included but not found, apart from those of the system and the toolkit.
[[nodiscard]] std::vector<std::string> missingHeadersIn(const Answer& answer);

/// True if the request may not read files on disk, and that may be why it failed or lacks a header.
[[nodiscard]] bool needsTrust(const Request& request, const Answer& answer);

/// `message`, with the hint that the document may need the user's trust.
[[nodiscard]] Diagnostic forWantOfTrust(std::string message);

} // namespace warplens::compiler
