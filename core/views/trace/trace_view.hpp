#pragma once

// A trace that is being worked on in a window.

#include "core/kernel/tracer/tracer.hpp"
#include "core/views/common/recipe.hpp"

namespace warplens {

/// As reread(). It traces again only if more than the place has changed, and cuts the place down to what there is.
/// With a `finding` of the place's launch, it goes there.
[[nodiscard]] Result rereadTrace(Result previous, Recipe recipe, Change change, const Tracer& tracer,
                                 std::optional<std::size_t> finding = {});

/// Before `recipe` gets other source: traces a plain kernel that has been pasted, and stops when no kernel is left.
void followKindOfSource(Recipe& recipe, std::string_view source);

} // namespace warplens
