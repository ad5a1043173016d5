#pragma once

// A kernel's code as CUDA, PTX or SASS, with each line linked to the line of CUDA that it came from.

#include "core/kernel/ptx/module.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// The text of a kernel at one stage of its compilation.
struct Listing {
    std::string text;
    /// For each line of the text, the number of the CUDA line that it came from, or 0 if there is none.
    std::vector<std::int32_t> origins;
    std::string whyNot;     ///< If there is no text, this says why.
    bool lacksTool = false; ///< True if there is no text because a compiler or a disassembler is missing or failed.
};

/// Appends a line that came from the CUDA line `origin`, which is 0 if it came from none.
void addLine(Listing& listing, std::string_view line, std::int32_t origin);

/// Lists CUDA source, in which each line is its own origin.
[[nodiscard]] Listing cudaListing(const std::string& source);
/// Lists a module's PTX without its comments, empty lines and debug data.
[[nodiscard]] Listing ptxListing(const ptx::Module& module);
/// Lists the instructions and labels in the output of `nvdisasm`, which must include line information.
[[nodiscard]] Listing sassListing(std::string_view text);

} // namespace warplens
