#pragma once

#include "core/kernel/trace/launch.hpp"

#include <span>

namespace warplens::trace {

/// Of all buffers together.
inline constexpr std::int64_t maxBufferBytes = std::int64_t{64} << 20;

/// The texts of a launch's arguments, of which they are views. `docs/tracing.md` has their notation.
struct SortedArguments {
    std::vector<std::string_view> ofParameters; ///< Empty for one that has none.
    std::map<std::string, std::string_view> ofVariables;
    std::string firstError; ///< What is wrong with the first that fits nowhere.
};

/// The NAME of `NAME=VALUE`.
[[nodiscard]] std::optional<std::string_view> argumentName(std::string_view argument);

/// Those without a name fill the places that are left.
[[nodiscard]] SortedArguments sortedArguments(std::span<const std::string> arguments,
                                              std::span<const ptx::SourceName> parameters,
                                              std::span<const Array> variables);

[[nodiscard]] bool isBufferType(std::string_view name);

// These throw InputError.
void bindArguments(Setup& setup, const ptx::Function& kernel, std::span<const ptx::SourceName> parameters,
                   const SortedArguments& sorted, std::span<const Array> earlier);
void fillVariables(Setup& setup, const SortedArguments& sorted);

} // namespace warplens::trace
