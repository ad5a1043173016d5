#pragma once

// From a user's file to what NVRTC is asked, and from its answer to a module.

#include "core/ptx/module.hpp"
#include "gpu/compiler/device_source.hpp"

#include <functional>

namespace warplens::compiler {

struct Source {
    std::string text;
    std::string kernel; ///< Empty if there is only one.
    std::vector<std::string> definitions;
    std::vector<std::string> includeFolders;
    /// The user's header of that name, as included from the header `from` or, if that is empty, from the source.
    std::function<std::optional<std::string>(const std::string& name, const std::string& from)> readHeader;
};

struct Request {
    std::vector<SourceFile> files; ///< The first is compiled.
    std::vector<std::string> options;
    std::string kernel;
};

struct Answer {
    std::string ptx; ///< Empty if it failed.
    std::string log;
    std::string symbol; ///< The kernel's.
};

struct Compiled {
    ptx::Module module;
    std::string symbol;
    std::string kernel; ///< As the source calls it.
};

/// It lacks the architecture and the kind of debug data. Throws InputError if it is not clear which kernel is meant.
[[nodiscard]] Request requestFor(const Source& source);

/// Throws InputError with the compiler's first error, and its line of `source`.
[[nodiscard]] Compiled compiledFrom(Answer answer, const Request& request, std::string_view source);

/// Calls the NVRTC in `library`, which a compiler's crash or endless loop takes with it: this is for a child process.
[[nodiscard]] Answer compileHere(const std::string& library, const Request& request);

// What goes to that process and comes back. Decoding throws InputError.
[[nodiscard]] std::string encoded(const Request& request);
[[nodiscard]] std::string encoded(const Answer& answer);
[[nodiscard]] Request decodeRequest(std::string_view bytes);
[[nodiscard]] Answer decodeAnswer(std::string_view bytes);

} // namespace warplens::compiler
