#pragma once

#include "core/trace/launch.hpp"

#include <span>

namespace warplens::trace {

/// Of all buffers together.
inline constexpr std::int64_t mostBufferBytes = std::int64_t{64} << 20;

/// Reads the launch's arguments into the setup's parameters and buffers. `docs/tracing.md` has their notation.
/// Throws InputError.
void bindArguments(Setup& setup, const ptx::Function& kernel, std::span<const ptx::SourceName> parameters);

} // namespace warplens::trace
