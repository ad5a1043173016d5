#pragma once

#include "core/base/diagnostic.hpp"
#include "core/cute/atoms/tiled_mma.hpp"

#include <optional>
#include <vector>

namespace warplens {

/// Returns warnings about permutations that are no bijections, and about tiles that their atoms do not fit.
[[nodiscard]] std::vector<Diagnostic> checkTiling(const TiledMma& mma);

/// Returns a warning if `layout` does not name each number below its size exactly once. `subject` starts the sentence.
[[nodiscard]] std::optional<Diagnostic> checkBijection(const Layout& layout, const std::string& subject);

/// Returns a warning if CuTe's `get_layoutC_TV` is not what `partition_C` does.
[[nodiscard]] std::optional<Diagnostic> checkLayoutOfC(const TiledMma& mma);

/// Returns a sentence, without its full stop, about the first permutation that has gaps. Returns nothing if none has.
[[nodiscard]] std::optional<std::string> describeGaps(const TiledMma& mma);

} // namespace warplens
