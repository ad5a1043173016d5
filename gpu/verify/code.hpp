#pragma once

// The code behind a kernel, an atom or a probe, at each stage on its way to the GPU.

#include "core/hardware/architecture.hpp"
#include "core/kernel/compiler/compilation.hpp"
#include "core/kernel/listing/listing.hpp"
#include "core/views/common/recipe.hpp"

namespace warplens {

enum class Stage : std::uint8_t { Cuda, Ptx, Sass };
inline constexpr Names<Stage, 3> stageNames{"a stage", {"cuda", "ptx", "sass"}};

struct Code {
    std::string name;
    std::string architecture; ///< "sm_90a".
    std::array<Listing, 3> listings;
    std::vector<std::string> notes; ///< Of missing headers, and definitions that the source overrides.

    [[nodiscard]] const Listing& operator[](Stage stage) const { return listings[static_cast<std::size_t>(stage)]; }
    [[nodiscard]] Listing& operator[](Stage stage) { return listings[static_cast<std::size_t>(stage)]; }
};

struct CodeOptions {
    std::optional<Architecture> architecture; ///< By default a trace's, or else 90 if that has the instruction.
    bool isOfProbe = false;   ///< The PTX that a verification would run, in place of a kernel around the atom.
    Stage last = Stage::Sass; ///< Later ones are left empty.
};

/// Each throws ToolError if its program is missing or fails, and Cancelled.
struct CodeTools {
    compiler::Compile compile;
    std::function<std::string(const std::string& ptx, const std::string& architecture)> assemble;
    std::function<std::string(const std::string& cubin)> disassemble; ///< With the lines of the source.
    ReadText readText;
};

/// Of the launch that a trace's recipe draws, or else of its subject. It is optimized code. Throws InputError and
/// Cancelled.
[[nodiscard]] Code codeOf(const Recipe& recipe, const CodeOptions& options, const CodeTools& tools,
                          const Catalogue& catalogue);

} // namespace warplens
