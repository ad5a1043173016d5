#pragma once

// What a window asks for to launch a kernel, with guesses that give a first picture.

#include "core/kernel/trace/launch.hpp"

namespace warplens::trace {

struct Question {
    std::string name;
    std::string type;
    std::string given; ///< Empty if the guess is used.
    std::string guess;
};

struct LaunchForm {
    LaunchText filled; ///< With guesses in its blanks, and without arguments that fit nowhere.
    std::vector<Question> questions;
    bool hasDynamicShared = false;
    bool isGuessed = false;
};

struct Form {
    std::vector<std::string> kernels;
    bool isSycl = false;
    std::vector<LaunchForm> launches; ///< As far as their kernels compiled.
};

/// The block and the shared bytes are those of the launch that is `written` in the source, if they are constants. The
/// other guesses agree with them and with what is given: two blocks along each axis that the kernel uses, an
/// element for each thread, and that count for each integer. A pointer with the name of an earlier launch's buffer gets
/// that buffer. Throws InputError for a grid or a block that cannot be read.
[[nodiscard]] LaunchForm formFor(LaunchText given, std::span<const std::vector<std::int64_t>> written,
                                 const ptx::Module& module, std::size_t kernel, const ptx::DebugInfo& info,
                                 std::span<const Array> earlier);

/// Reads "TILE=8 -DDEBUG T=unsigned int". A word belongs to the value before it unless it starts a definition.
[[nodiscard]] std::vector<std::string> definitionsIn(std::string_view text);

} // namespace warplens::trace
