#pragma once

// The layouts and swizzles among which fixes are sought.

#include "core/cute/algebra/swizzle.hpp"

namespace warplens {

/// An unswizzled layout that is worth trying.
struct Candidate {
    Layout layout;
    std::string change;
    std::size_t pitch = 0; ///< Which stride was changed, counted from 1 for the smallest. It is 0 if none was.
    bool isPadded = false;
    /// A swizzle must stay within this many elements. It is 0 if the whole layout may be used.
    std::int64_t period = 0;
};

[[nodiscard]] Layout allStatic(const Layout& layout);

/// Lists `given`, and then its variants with one stride changed. That stride grows in steps of `step`, from leaving no
/// gap up to a gap of `perLine` elements. The larger strides change in proportion.
[[nodiscard]] std::vector<Candidate> strideCandidates(const Layout& given, std::int64_t step, std::int64_t perLine);

/// Lists layouts of the same shape without gaps, whose contiguous mode is cut into strips as `tile_to_shape` lays out
/// an atom. The first is not cut, and the last has strips of `narrowest` elements. The list is empty unless exactly one
/// of the first two modes is contiguous.
[[nodiscard]] std::vector<Candidate> stripCandidates(const Layout& given, std::int64_t narrowest, std::int64_t perLine);

/// Lists the swizzles that move whole vectors of `narrowest` elements within a line of `perLine` elements, and that
/// read no bit above those of the offset `highest`.
[[nodiscard]] std::vector<Swizzle> swizzlesFor(std::int64_t highest, std::int64_t narrowest, std::int64_t perLine);

} // namespace warplens
