#include "core/base/json.hpp"

namespace warplens {

Json parsedJson(std::string_view text, const Json::parser_callback_t& keeps, OnBadJson onBad) {
    return Json::parse(text, keeps, onBad == OnBadJson::Throw);
}

std::string dumped(const Json& json, int indent, bool isAscii) {
    return json.dump(indent, ' ', isAscii, Json::error_handler_t::replace);
}

} // namespace warplens
