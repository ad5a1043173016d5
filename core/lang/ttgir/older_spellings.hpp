#pragma once

#include "core/linear/encoding.hpp"

namespace warplens::ttgir {

// These read an attribute as any Triton since 2.1 spells it, and throw InputError.

[[nodiscard]] linear::Encoding::Kind kindSpelt(std::string_view name);

/// Brings the parameters of the attribute `name` up to date. They have the kind that kindSpelt() gives.
[[nodiscard]] linear::Encoding encodingSpelt(std::string_view name, linear::Encoding parameters);

} // namespace warplens::ttgir
