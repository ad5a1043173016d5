#pragma once

#include "core/views/common/result.hpp"

namespace warplens {

/// A lesson's text with each `{fact}` or `{fact argument}` worked out from what is drawn. Facts may be nested. One that
/// the view does not have becomes "?".
[[nodiscard]] std::string withFacts(std::string_view text, const Result& result, const View& view,
                                    const Catalogue& catalogue);

} // namespace warplens
