#pragma once

// The flags that choose a view and set its options.

#include "app/cli/arguments.hpp"
#include "core/views/common/recipe.hpp"

namespace warplens {

/// Replaces `saved`, unless nothing was given.
void overlay(std::string& saved, const std::string& given);

/// Lays the flags over the recipe's view and its options. Throws InputError.
void overlayView(Recipe& recipe, const Arguments& arguments);

/// Throws InputError, which names the flags, if the recipe's view lacks an option that it needs.
void requireOptions(const Recipe& recipe);

/// Throws InputError if `--step` asked for something that does not exist, so that the view had to clamp it.
void requireSameSteps(const BanksOptions& asked, const BanksOptions& drawn);

} // namespace warplens
