#include "core/base/spelling.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace warplens {
namespace {

constexpr std::size_t maxSuggestions = 3;
constexpr std::size_t maxNameLength = 120;

/// Levenshtein distance. An unfinished name counts as one slip, however much is missing.
std::size_t slipsBetween(std::string_view typed, std::string_view name) {
    if (typed.size() >= 4 && typed != name && name.starts_with(typed)) {
        return 1;
    }
    std::vector<std::size_t> row(name.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : typed) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (letter == name[j - 1] ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

} // namespace

std::string didYouMean(std::string_view typed, std::span<const std::string_view> names) {
    if (typed.size() > maxNameLength) {
        return {};
    }
    const std::string wanted = lowercase(typed);
    std::size_t fewest = (typed.size() + 1) / 3;
    std::vector<std::string> closest;
    for (const std::string_view name : names) {
        const std::size_t slips = slipsBetween(wanted, lowercase(name));
        if (slips < fewest) {
            fewest = slips;
            closest.clear();
        }
        if (slips == fewest && closest.size() < maxSuggestions && std::ranges::count(closest, name) == 0) {
            closest.emplace_back(name);
        }
    }
    return closest.empty() ? std::string() : "did you mean " + join(closest, " or ") + "?";
}

} // namespace warplens
