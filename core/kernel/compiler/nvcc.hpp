#pragma once

// Compiles with nvcc. That is needed for device code which uses the host's real headers, and where there is no NVRTC.

#include "core/kernel/compiler/compilation.hpp"

#include <map>

namespace warplens::compiler {

/// One run of nvcc, which is to be made in an empty folder. nvcc prints the files that it read, as a rule for make.
struct NvccCall {
    static constexpr std::string_view result = "out.ptx";

    /// The contents of the files to write, by their paths within that folder.
    std::map<std::string, std::string> files;
    std::map<std::string, std::string> names; ///< For each of those paths, the file's name in the request.
    std::vector<std::string> arguments;
};

/// Plans the run of nvcc for a request. Returns nothing if the request may not read files on disk, because nvcc reads
/// whatever a source names. It also does so if a header's name would lead out of the folder.
[[nodiscard]] std::optional<NvccCall> nvccCallFor(const Request& request);

/// The files in the `rule` that the call printed.
[[nodiscard]] std::vector<Lookup> lookupsIn(std::string_view rule, const NvccCall& call, const Request& request);

/// The request's name for the file that nvcc read at `path`. It is empty unless that is one of the call's copies.
[[nodiscard]] std::string nameOfCopy(const std::string& path, const NvccCall& call);

/// True if NVRTC may have failed only inside a library, or because a header was replaced by an empty stand-in.
[[nodiscard]] bool mayNeedNvcc(const Request& request, const Answer& failure);

} // namespace warplens::compiler
