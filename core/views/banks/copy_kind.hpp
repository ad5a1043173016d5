#pragma once

#include "core/cute/atoms/catalogue.hpp"
#include "core/cute/atoms/tiled_copy.hpp"
#include "core/hardware/banks.hpp"

namespace warplens {

/// What kind of instruction a copy has.
struct CopyKind {
    AccessKind access;
    bool isAsync = false;
    bool isPlain = false; ///< True for an ordinary load or store, where nothing says which side is in shared memory.
    std::int64_t autoVectorBits = 0;
    bool transposes = false;
};

using NamedCopy = std::pair<std::string, TiledCopy>;

/// The kind of each copy, including whether it loads from shared memory or stores to it. Throws InputError for an
/// instruction that the bank model does not cover.
[[nodiscard]] std::vector<CopyKind> copyKindsOf(std::span<const NamedCopy> copies, const Catalogue& catalogue);

} // namespace warplens
