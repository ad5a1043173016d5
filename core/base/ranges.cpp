#include "core/base/ranges.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

namespace warplens {

std::string rangesText(std::span<const std::int32_t> numbers) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) {
            ++last;
        }
        ranges.push_back(first == last ? std::to_string(numbers[first])
                                       : fmt::format("{}–{}", numbers[first], numbers[last]));
    }
    return join(ranges, ", ");
}

} // namespace warplens
