#pragma once

// What Python's lists and dictionaries hold after a change. Each throws InputError where Python would raise an error.

#include "core/lang/eval/terms/call_site.hpp"

namespace warplens {

/// Keys and values take turns in `entries`. A key that comes again replaces the value.
[[nodiscard]] Term dictionaryOf(std::span<const Term> entries);

/// `items[key] = item`, also for a C++ array.
[[nodiscard]] Term withItem(const Term& items, const Term& key, const Term& item);
/// `del items[key]`
[[nodiscard]] Term withoutItem(const Term& items, const Term& key);

struct MethodOutcome {
    Term result;
    std::optional<Term> contents; ///< Absent if they stay as they are.
};

/// `items.method(arguments…)`. Throws InputError also for a method that is not understood.
[[nodiscard]] MethodOutcome callMethod(const Term& items, const CallSite& site);

} // namespace warplens
