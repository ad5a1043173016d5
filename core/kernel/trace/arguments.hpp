#pragma once

#include "core/kernel/trace/buffers.hpp"
#include "core/kernel/trace/launch.hpp"

#include <span>

namespace warplens::trace {

/// A launch's arguments, matched to what they are for. The views refer to the launch's texts, whose notation
/// `docs/tracing.md` describes.
struct SortedArguments {
    std::vector<std::string_view> ofParameters; ///< The argument of each parameter, which is empty if it has none.
    std::map<std::string, std::string_view> ofVariables;
    std::string firstError; ///< Says what is wrong with the first argument that matches nothing.
};

/// The NAME of an argument `NAME=VALUE`, or nothing if it has no name.
[[nodiscard]] std::optional<std::string_view> argumentName(std::string_view argument);

/// Matches arguments to parameters and variables by name. Those without a name fill the remaining parameters in order.
[[nodiscard]] SortedArguments sortedArguments(std::span<const std::string> arguments,
                                              std::span<const ptx::SourceName> parameters,
                                              std::span<const Array> variables);

/// Gives a text such as "the kernel takes (float* data, int n)".
[[nodiscard]] std::string signatureOf(std::span<const ptx::SourceName> parameters);

// These two parse the arguments into `setup`, and throw InputError for one that does not fit.
void bindArguments(Setup& setup, const ptx::Function& kernel, std::span<const ptx::SourceName> parameters,
                   const SortedArguments& sorted, std::span<const Array> earlier);
void fillVariables(Setup& setup, const SortedArguments& sorted);

} // namespace warplens::trace
