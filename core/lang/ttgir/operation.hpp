#pragma once

#include "core/base/diagnostic.hpp"

#include <string_view>
#include <vector>

namespace warplens::ttgir {

/// What the text of one MLIR operation says about types.
struct Operation {
    std::string_view name;
    std::vector<std::string_view> operands;
    std::vector<Span> typesBefore; ///< The types after the colon, up to any `->` or `to`.
    std::vector<Span> typesAfter;
    bool hasArrow = false;
    std::int64_t contiguity = 0; ///< Its attribute of that name.
};

/// How the type of a result follows from the text.
struct ResultType {
    enum class Rule : std::uint8_t {
        None,    ///< It is no tensor.
        Unknown, ///< The text does not tell.
        Same,    ///< It is the type at `span`.
        Loaded,  ///< It has the elements that the pointers of that type point at.
        Mask,    ///< It has one bit for each element of that type.
    };

    Rule rule = Rule::None;
    Span span;
};

/// MLIR leaves out a result's type where the operation implies it, so this goes by the operation's name.
[[nodiscard]] ResultType resultTypeOf(const Operation& operation, std::size_t result, std::size_t results);

} // namespace warplens::ttgir
