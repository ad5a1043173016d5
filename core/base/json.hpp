#pragma once

// For source files only: nlohmann_json is no part of the library's interface.

#include <nlohmann/json.hpp>

namespace warplens {

using Json = nlohmann::ordered_json;

/// Writes JSON on one line. Bytes that are not UTF-8 are replaced.
[[nodiscard]] inline std::string dumped(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// `object` without its closing brace, so that a member too large to build in memory can follow.
[[nodiscard]] inline std::string opened(const Json& object) {
    std::string text = dumped(object);
    text.pop_back();
    return text;
}

} // namespace warplens
