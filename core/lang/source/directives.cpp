#include "core/lang/source/directives.hpp"

#include "core/base/words.hpp"

#include <algorithm>

namespace warplens {
namespace {

bool isHash(const Token& token) {
    return token.is("#") || token.is("##");
}

} // namespace

std::vector<TokenSpan> partsOf(TokenSpan tokens) {
    std::vector<TokenSpan> parts;
    for (tokens = tokens.first(tokens.size() - 1); !tokens.empty(); tokens = tokens.subspan(parts.back().size())) {
        const auto end = std::find_if(tokens.begin() + 1, tokens.end(), [isLine = !isCode(tokens)](const Token& token) {
            return isLine ? token.startsLine : isHash(token);
        });
        parts.emplace_back(tokens.begin(), end);
    }
    return parts;
}

bool isCode(TokenSpan part) {
    return !isHash(part.front());
}

std::string_view directiveOf(TokenSpan part) {
    return !isCode(part) && part.front().startsLine && part.size() > 1 ? part[1].text : "";
}

std::optional<Include> includeOf(TokenSpan part) {
    if (directiveOf(part) != "include" || part.size() < 3) {
        return std::nullopt;
    }
    if (part[2].kind == TokenKind::String) {
        return Include{std::string(part[2].text), true};
    }
    if (part.size() < 5 || !part[2].is("<") || !part.back().is(">")) {
        return std::nullopt;
    }
    return Include{std::string(part[2].text.data() + 1, part.back().text.data())};
}

bool isLibraryHeader(std::string_view header) {
    const std::string_view folder = holds(header, "/") ? header.substr(0, header.find('/')) : "";
    return !holds(header, ".") || header.starts_with("cuda") || header.starts_with("cublas") ||
           header.starts_with("curand") ||
           isAmong(folder, "cute cutlass cub thrust cooperative_groups torch ATen c10 pybind11 sys sycl CL") ||
           isAmong(
               header,
               "assert.h ctype.h errno.h float.h inttypes.h limits.h math.h stdarg.h stdbool.h stddef.h stdint.h "
               "stdio.h stdlib.h string.h time.h unistd.h omp.h mma.h cooperative_groups.h device_launch_parameters.h");
}

} // namespace warplens
