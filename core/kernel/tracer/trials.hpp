#pragma once

#include "core/kernel/trace/form.hpp"

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

/// A compiled CUDA kernel, with all that its form is made from.
struct GuessedKernel {
    LaunchText given;
    std::span<const Question> templateParameters;
    std::vector<std::vector<std::int64_t>> written; ///< The configuration of its launch in the source.
    const ptx::Module& module;
    std::size_t kernel = 0;
    const ptx::DebugInfo& info;
    std::span<const Array> earlier;
    Architecture architecture;
    const Catalogue& catalogue;

    [[nodiscard]] LaunchForm formWith(const Guesses& guesses) const {
        return formFor(given, written, module, kernel, info, earlier, guesses);
    }
};

/// The elements of one array that a trial run touched. Each list is ascending, and has no element twice.
struct Footprint {
    std::string name;
    Space space = Space::Global;
    std::int64_t elements = 0;
    std::vector<std::int64_t> touched;
    std::vector<std::int64_t> written;
};

/// Runs a launch briefly, to see what it touches. Each buffer that is left to be guessed is made very long for that.
/// It makes no checks and gives no findings, so that no guess can be chosen for being free of them. A launch that
/// cannot be run touches nothing. Throws Cancelled.
[[nodiscard]] std::vector<Footprint> footprintsOf(const GuessedKernel& kernel, const Guesses& guesses,
                                                  std::optional<std::int64_t> onlyBlock);

/// The type of the elements of a buffer that is left to be guessed. It is empty for any other argument.
[[nodiscard]] std::string_view openBufferType(const Question& question);

} // namespace warplens::trace
