#include "gpu/verify/packing.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <bit>
#include <stdexcept>

namespace warplens {
namespace {

std::optional<std::string> asSum(const Table& table) {
    std::string text = fmt::format("+ {}", table.front());
    for (std::size_t period = 1, extent = 0; period < table.size(); period *= extent) {
        const std::int64_t stride = std::int64_t{table[period]} - table.front();
        std::size_t end = period;
        while (end < table.size() && table[end] == table[end - period] + stride) {
            ++end;
        }
        extent = end / period;
        while (table.size() / period % extent != 0) {
            --extent;
        }
        if (extent == 1) {
            return std::nullopt;
        }
        text += fmt::format(" {}:{}", extent, stride);
    }
    return text;
}

std::optional<std::string> asXor(const Table& table) {
    if (!std::has_single_bit(table.size())) {
        return std::nullopt;
    }
    std::string text = fmt::format("^ {}", table.front());
    for (std::size_t bit = 1; bit < table.size(); bit *= 2) {
        const std::int32_t change = table[bit] ^ table.front();
        for (std::size_t below = 0; below < bit; ++below) {
            if (table[bit + below] != (table[below] ^ change)) {
                return std::nullopt;
            }
        }
        text += fmt::format(" {}", change);
    }
    return text;
}

std::int64_t numberIn(std::string_view word) {
    if (const std::optional<std::int64_t> number = parseNumber(word)) {
        return *number;
    }
    throw std::invalid_argument("a packed table has '" + std::string(word) + "' in place of a number");
}

} // namespace

std::string packed(const Table& table) {
    for (const auto form : {asSum, asXor}) {
        if (std::optional<std::string> text = table.empty() ? std::nullopt : form(table)) {
            return *text;
        }
    }
    std::string text = "=";
    for (const std::int32_t entry : table) {
        text += fmt::format(" {}", entry);
    }
    return text;
}

Table unpacked(std::string_view text) {
    Table table;
    for (const std::string_view word : split(text.substr(1), " ")) {
        const std::size_t period = table.size();
        if (period == 0 || text.front() == '=') {
            table.push_back(static_cast<std::int32_t>(numberIn(word)));
            continue;
        }
        const bool isSum = text.front() == '+';
        const std::int64_t step = numberIn(word.substr(word.find(':') + 1));
        table.resize(period * (isSum ? numberIn(word.substr(0, word.find(':'))) : 2));
        for (std::size_t at = period; at < table.size(); ++at) {
            table[at] = static_cast<std::int32_t>(isSum ? table[at - period] + step : table[at - period] ^ step);
        }
    }
    return table;
}

} // namespace warplens
