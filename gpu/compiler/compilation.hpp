#pragma once

// From a user's file to what NVRTC is asked, and from its answer to a module.

#include "core/kernel/ptx/module.hpp"
#include "gpu/compiler/device_source.hpp"

#include <functional>

namespace warplens::compiler {

inline constexpr std::string_view mainName = "warplens-source.cu";
inline constexpr std::string_view preludeName = "warplens-prelude.h";

struct Source {
    std::vector<SourceFile> files;    ///< The user's own, the main one first.
    std::vector<std::string> missing; ///< The other headers that they include.
    std::vector<std::string> definitions;
    std::vector<std::string> includeFolders;
    bool isSingleSource = false; ///< As for devicePartOf().
};

/// The user's header of that name, as included from the header `from` or, if that is empty, from the main file.
using ReadHeader = std::function<std::optional<std::string>(const std::string& name, const std::string& from)>;

/// So many are searched for further headers. The compiler finds the rest in the include folders.
inline constexpr std::size_t mostHeaders = 128;

/// Without definitions and folders.
[[nodiscard]] Source sourceWithHeaders(std::string text, const ReadHeader& readHeader);

struct Request {
    std::vector<SourceFile> files; ///< The first is compiled.
    std::vector<std::string> options;
    std::string kernel;
};

struct Answer {
    std::string ptx; ///< Empty if it failed.
    std::string log;
    std::string symbol; ///< The kernel's. Empty if the compiler did not say.
    std::string cubin;  ///< From NVRTC, for an `sm_` architecture.
};

/// Throws GpuError if there is no compiler, or it dies or hangs, and Cancelled.
using Compile = std::function<Answer(const Request&)>;

struct Compiled {
    ptx::Module module;
    std::size_t kernel = 0; ///< In its functions.
};

/// The InputError for a `wanted` that is empty or none of `kernels`.
[[noreturn]] void throwForKernelChoice(std::string_view wanted, std::span<const std::string> kernels);

/// `kernel` may be empty if there is only one. The request lacks the architecture and the kind of debug data. Throws
/// InputError if it is not clear which kernel is meant.
[[nodiscard]] Request requestFor(const Source& source, const std::string& kernel);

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
