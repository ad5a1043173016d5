#include "core/kernel/trace/block_choice.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::trace {

void NumberSet::insert(Range range) {
    if (range.begin >= range.end) {
        return;
    }
    const auto first = std::ranges::lower_bound(m_ranges, range.begin, {}, &Range::end);
    auto last = first;
    for (; last != m_ranges.end() && last->begin <= range.end; ++last) {
        range = {std::min(range.begin, last->begin), std::max(range.end, last->end)};
        m_size -= last->end - last->begin;
    }
    m_ranges.insert(m_ranges.erase(first, last), range);
    m_size += range.end - range.begin;
}

bool NumberSet::contains(std::int64_t number) const {
    const auto range = std::ranges::upper_bound(m_ranges, number, {}, &Range::end);
    return range != m_ranges.end() && range->begin <= number;
}

NumberSet NumberSet::without(const NumberSet& other) const {
    NumberSet rest;
    for (Range range : m_ranges) {
        for (auto gap = std::ranges::upper_bound(other.m_ranges, range.begin, {}, &Range::end);
             gap != other.m_ranges.end() && gap->begin < range.end; ++gap) {
            rest.insert({range.begin, gap->begin});
            range.begin = gap->end;
        }
        rest.insert(range);
    }
    return rest;
}

BlockChoice parseBlockChoice(std::string_view text) {
    using Kind = BlockChoice::Kind;
    if (text.empty()) {
        return {};
    }
    if (text == "all" || text == "sample") {
        return {text == "all" ? Kind::All : Kind::Sample};
    }
    BlockChoice choice{Kind::Listed};
    std::vector<std::string_view> words = split(text, ", ");
    words.resize(std::max<std::size_t>(1, words.size()), text);
    for (const std::string_view word : words) {
        const std::size_t dash = word.find('-');
        const std::int64_t first = parseNumber(word.substr(0, dash)).value_or(-1);
        const std::int64_t last =
            dash == std::string_view::npos ? first : parseNumber(word.substr(dash + 1)).value_or(-1);
        if (first < 0 || last < first || last >> 62 != 0) {
            throw InputError(fmt::format("'{}' is not a block or a range of blocks", shortened(word, 40)),
                             "write all, sample, or a list such as 0,17,40-43");
        }
        choice.listed.insert({first, last + 1});
    }
    return choice;
}

} // namespace warplens::trace
