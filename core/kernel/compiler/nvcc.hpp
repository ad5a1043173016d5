#pragma once

// nvcc, for device code that needs the host's real headers, and where there is no NVRTC.

#include "core/kernel/compiler/compilation.hpp"

#include <map>

namespace warplens::compiler {

/// To be run in an empty folder. It prints the files that it read, as a rule for make.
struct NvccCall {
    static constexpr std::string_view result = "out.ptx";

    std::map<std::string, std::string> files; ///< By their paths within that folder.
    std::map<std::string, std::string> names; ///< What the request calls each.
    std::vector<std::string> arguments;
};

/// Nothing for a confined request, since nvcc reads whatever a source names, or if a header's name would lead out of
/// the folder.
[[nodiscard]] std::optional<NvccCall> nvccCallFor(const Request& request);

/// The files in the `rule` that the call printed.
[[nodiscard]] std::vector<Lookup> lookupsIn(std::string_view rule, const NvccCall& call, const Request& request);

/// True if NVRTC may have failed only in a library, or for want of a header that was taken for empty.
[[nodiscard]] bool mayNeedNvcc(const Request& request, const Answer& failure);

} // namespace warplens::compiler
