#pragma once

// These functions compute what Python's lists and dictionaries hold after a change. Each throws InputError where Python
// would raise an error.

#include "core/lang/eval/terms/call_site.hpp"

namespace warplens {

/// Makes a dictionary from `entries`, in which keys and values alternate. A repeated key replaces the earlier value.
[[nodiscard]] Term dictionaryOf(std::span<const Term> entries);

/// Returns what a list, a dictionary or a C++ array holds after `items[key] = item`.
[[nodiscard]] Term withItem(const Term& items, const Term& key, const Term& item);
/// Returns what a list or a dictionary holds after `del items[key]`.
[[nodiscard]] Term withoutItem(const Term& items, const Term& key);

struct MethodOutcome {
    Term result;
    /// The container's new contents. This is absent if the method does not change them.
    std::optional<Term> contents;
};

/// Evaluates `items.method(arguments…)`. Also throws InputError for a method that is not understood.
[[nodiscard]] MethodOutcome callMethod(const Term& items, const CallSite& site);

} // namespace warplens
