#include "core/figure/model/focus.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"
#include "core/cute/analysis/ownership.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxFocusLength = 1000;

[[noreturn]] void refuse(const std::string& message) {
    throw InputError(message, "write a focus like 0,4-7 or warp 2 or lanes 0-3");
}

/// Removes the start of `text` that consists of `characters`, and returns it.
std::string_view take(std::string_view& text, std::string_view characters) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
    text.remove_prefix(taken.size());
    return taken;
}

bool takeDash(std::string_view& text) {
    take(text, " ");
    for (const std::string_view dash : {"-", "–", ".."}) {
        if (text.starts_with(dash)) {
            text.remove_prefix(dash.size());
            return true;
        }
    }
    return false;
}

std::int32_t takeNumber(std::string_view& text) {
    take(text, " ");
    const std::string_view digits = take(text, "0123456789");
    if (digits.empty()) {
        refuse(text.empty() ? "the focus ends where a number should follow"
                            : fmt::format("the focus has '{}' where a number should be", shortened(text, 20)));
    }
    const std::int64_t number = parseNumber(digits).value_or(maxGridOwners);
    if (number >= maxGridOwners) {
        refuse(fmt::format("no figure has a thread {}", shortened(digits, 20)));
    }
    return static_cast<std::int32_t>(number);
}

} // namespace

Focus::Focus(std::string_view text) : m_text(trimmed(text)) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
    constexpr std::string_view separators = " \t,;";
    if (m_text.size() > maxFocusLength) {
        refuse(fmt::format("the focus is past the limit of {} characters", maxFocusLength));
    }
    const std::string lower = lowercase(m_text);
    std::string_view rest = lower;
    Ranges* ranges = &m_threads;
    for (take(rest, separators); !rest.empty(); take(rest, separators)) {
        if (const std::string_view word = take(rest, letters); !word.empty()) {
            ranges = &rangesNamed(word);
        }
        Range range;
        range.first = range.last = takeNumber(rest);
        if (takeDash(rest)) {
            take(rest, " twl"); // As in T4-T7.
            range.last = takeNumber(rest);
        }
        if (range.last < range.first) {
            refuse(fmt::format("the range {}-{} runs backwards", range.first, range.last));
        }
        ranges->push_back(range);
    }
    requireLanesBelow(maxLanesPerWarp);
}

void Focus::requireLanesBelow(std::int32_t lanesPerWarp) const {
    for (const Range& range : m_lanes) {
        if (range.last >= lanesPerWarp) {
            refuse(fmt::format("a warp has no lane {}", range.last));
        }
    }
}

Focus::Ranges& Focus::rangesNamed(std::string_view word) {
    const auto abbreviates = [&](std::string_view whole) { return whole.starts_with(word); };
    if (!abbreviates("threads") && !abbreviates("warps") && !abbreviates("lanes")) {
        refuse(fmt::format("'{}' is not thread, warp or lane", shortened(word, 20)));
    }
    if (abbreviates("threads")) {
        return m_threads;
    }
    return abbreviates("warps") ? m_warps : m_lanes;
}

bool Focus::contains(std::int32_t thread, std::int32_t lanesPerWarp) const {
    const auto has = [](const Ranges& ranges, std::int32_t number) {
        return std::ranges::any_of(ranges, [&](Range range) { return number >= range.first && number <= range.last; });
    };
    return has(m_threads, thread) ||
           ((!m_warps.empty() || !m_lanes.empty()) && (m_warps.empty() || has(m_warps, thread / lanesPerWarp)) &&
            (m_lanes.empty() || has(m_lanes, thread % lanesPerWarp)));
}

std::optional<std::int32_t> Focus::onlyThread() const {
    const bool isOne = m_threads.size() == 1 && m_threads[0].first == m_threads[0].last;
    return isOne && m_warps.empty() && m_lanes.empty() ? std::optional(m_threads[0].first) : std::nullopt;
}

std::string Focus::description() const {
    const auto spell = [](std::string_view noun, const Ranges& ranges) {
        std::vector<std::string> parts;
        for (const auto& [first, last] : ranges) {
            parts.push_back(first == last ? std::to_string(first) : fmt::format("{}–{}", first, last));
        }
        const bool isOne = ranges.size() == 1 && ranges[0].first == ranges[0].last;
        return ranges.empty() ? std::string() : fmt::format("{}{} {}", noun, isOne ? "" : "s", join(parts, ", "));
    };
    const auto joined = [](const std::string& left, std::string_view word, const std::string& right) {
        return fmt::format("{}{}{}", left, left.empty() || right.empty() ? "" : word, right);
    };
    return joined(spell("thread", m_threads), " and ", joined(spell("lane", m_lanes), " of ", spell("warp", m_warps)));
}

} // namespace warplens
