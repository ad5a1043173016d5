#include "core/kernel/ptx/declaration.hpp"

#include "core/base/text.hpp"
#include "core/cute/layout/integer.hpp"
#include "core/kernel/ptx/opcode.hpp"

#include <algorithm>

namespace warplens::ptx {

Declaration::Declaration(Tokens& tokens) {
    std::int64_t count = 1;
    bool isPointer = false; // What follows `.ptr` is about its target.
    while (tokens.peek().starts_with('.')) {
        for (const std::string_view word : split(tokens.take(), ".")) {
            if (word == "align") {
                const std::int64_t given = tokens.takeInteger();
                alignment = isPointer ? alignment : std::clamp<std::int64_t>(given, 1, 1 << 16);
            } else if (word == "attribute") {
                tokens.skipPast(")");
            } else if (const std::optional<Type> type = typeNamed(word)) {
                elementBytes = std::max(1, type->totalBits() / 8);
            }
            isPointer = isPointer || word == "ptr";
            count = word == "v2" || word == "v4" ? word[1] - '0' : count;
        }
    }
    elementBytes *= count;
    alignment = std::max(alignment, elementBytes);
}

void Declaration::readName(Tokens& tokens) {
    name = tokens.take();
    bytes = elementBytes;
    while (tokens.accept("[")) {
        bytes = tokens.peek() == "]" ? 0 : checkedProduct(bytes, std::max<std::int64_t>(0, tokens.takeInteger()));
        tokens.expect("]");
    }
}

} // namespace warplens::ptx
