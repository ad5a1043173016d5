#pragma once

// What the window asks for in order to launch a kernel, with guesses that are good enough for a first picture.

#include "core/kernel/trace/launch.hpp"
#include "core/kernel/trace/source_outline.hpp"

namespace warplens::trace {

/// One argument that the window asks for.
struct Question {
    std::string name;
    std::string type;
    std::string given; ///< What the user gave. If it is empty, the guess is used.
    std::string guess;
};

struct LaunchForm {
    LaunchText filled; ///< The launch with guesses in its blanks, and without the arguments that match nothing.
    std::vector<Question> questions;
    bool hasDynamicShared = false;
    bool isGuessed = false;
};

/// A kernel, and the fields for its template parameters.
struct KernelChoice {
    /// Its full name. It keeps any template arguments if the source does not show its parameters.
    std::string name;
    std::vector<Question> parameters;
    std::size_t required = 0; ///< How many of the parameters come before those that may be left out.

    /// The names of the parameters that still need a value.
    [[nodiscard]] std::vector<std::string> missing() const;
    /// The name with its template arguments. Throws InputError, which names the parameters that have no value.
    [[nodiscard]] std::string instance() const;
};

/// `given` and `launched` are the kernel's name with the user's template arguments, and with those of its launch in the
/// source. A parameter that neither has takes its default, or else `float` for a type and `false` for a `bool`.
[[nodiscard]] KernelChoice choiceFor(std::string_view given, std::string_view launched,
                                     std::span<const TemplateParameter> parameters);

/// Guesses that were worked out for one kernel, and take the place of the usual ones. Each may be empty.
struct Guesses {
    std::string grid;
    std::string block;
    std::map<std::string, std::string> arguments;
};

/// Takes out of a saved launch what was guessed, and returns that.
Guesses takeGuesses(LaunchText& launch);

struct Form {
    std::vector<std::string> kernels;
    bool isSycl = false;
    std::vector<KernelChoice> choices; ///< One for each launch, up to and including the first that failed.
    std::vector<LaunchForm> launches;  ///< One for each launch, up to the first whose kernel did not compile.
};

/// Makes the form that asks for a CUDA launch. The block and the shared bytes are guessed from the launch that is
/// `written` in the source, if they are constants there. The other guesses agree with those and with what is given. The
/// grid gets two blocks along each axis that the kernel uses, each buffer gets one element per thread, and each integer
/// parameter gets the length of a buffer's rows. A pointer with the name of an earlier launch's buffer gets that
/// buffer. Throws InputError for a grid or a block that cannot be read.
[[nodiscard]] LaunchForm formFor(LaunchText given, std::span<const std::vector<std::int64_t>> written,
                                 const ptx::Module& module, std::size_t kernel, const ptx::DebugInfo& info,
                                 std::span<const Array> earlier, const Guesses& guesses = {});

/// Splits a text such as "TILE=8 -DDEBUG T=unsigned int" into definitions. A word belongs to the value before it,
/// unless it starts a definition.
[[nodiscard]] std::vector<std::string> definitionsIn(std::string_view text);

} // namespace warplens::trace
