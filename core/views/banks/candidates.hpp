#pragma once

// The layouts and swizzles among which fixes are sought.

#include "core/cute/algebra/swizzle.hpp"

namespace warplens {

/// An unswizzled layout that is worth trying.
struct Candidate {
    Layout layout;
    std::string change;
    std::size_t pitch = 0; ///< Which stride was changed, from 1.
    bool isPadded = false;
    std::int64_t period = 0; ///< A swizzle stays within so many elements; 0 for the whole layout.
};

[[nodiscard]] Layout allStatic(const Layout& layout);

/// `given`, and then that with one stride changed in steps of `step`: from no gap at all up to a gap of a whole line.
/// The strides above it change in proportion.
[[nodiscard]] std::vector<Candidate> strideCandidates(const Layout& given, std::int64_t step, std::int64_t perLine);

/// The same shape without gaps, its contiguous mode cut into strips, as `tile_to_shape` lays an atom. The first is not
/// cut, and the last has strips of `narrowest`. None unless the first or the second mode is contiguous.
[[nodiscard]] std::vector<Candidate> stripCandidates(const Layout& given, std::int64_t narrowest, std::int64_t perLine);

/// Those that move whole vectors within a line, and read no bit above those of `highest`.
[[nodiscard]] std::vector<Swizzle> swizzlesFor(std::int64_t highest, std::int64_t narrowest, std::int64_t perLine);

} // namespace warplens
