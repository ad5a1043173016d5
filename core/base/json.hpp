#pragma once

// For source files only: nlohmann_json is no part of the library's interface.

#include <nlohmann/json.hpp>

namespace warplens {

using Json = nlohmann::ordered_json;

// The library's parser and printer take seconds to compile, so all code goes through these two functions.

enum class OnBadJson : std::uint8_t { Throw, Discard };

/// Parses JSON. `keeps` may leave parts out, as in nlohmann_json.
[[nodiscard]] Json parsedJson(std::string_view text, const Json::parser_callback_t& keeps = {},
                              OnBadJson onBad = OnBadJson::Throw);

/// Writes JSON, on one line unless there is an `indent`. Bytes that are not UTF-8 are replaced.
[[nodiscard]] std::string dumped(const Json& json, int indent = -1, bool isAscii = false);

/// `object` without its closing brace, so that a member too large to build in memory can follow.
[[nodiscard]] inline std::string opened(const Json& object) {
    std::string text = dumped(object);
    text.pop_back();
    return text;
}

} // namespace warplens
