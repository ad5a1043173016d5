#pragma once

// What the text of the user's file says about its device code, which the compiled code no longer does.

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace warplens::trace {

/// An expression such as `tile[y][x + 1]`, or a sum such as the `row + x` of `load(row + x)`.
struct Subscript {
    /// The lines of its statement, to any of which the compiler may give its access.
    std::int32_t firstLine = 0;
    std::int32_t lastLine = 0;
    std::string base;                 ///< The array or the pointer, such as "tile" or "matrix.data".
    std::vector<std::string> indices; ///< The text in each pair of brackets, with its macros expanded.
    bool isSum = false;
};

struct TemplateParameter {
    std::string name;
    std::string type;     ///< Such as "const int" or "typename".
    std::string fallback; ///< Its default argument, which may be empty.
};

/// A function, or a class with all its functions.
struct FunctionOutline {
    std::string name;
    std::int32_t firstLine = 0;
    std::int32_t lastLine = 0;
    std::vector<TemplateParameter> templateParameters;
    std::set<std::string> changed; ///< The names that it may assign to after their declarations.
    std::vector<Subscript> subscripts;
    /// For each line that continues a statement, the line on which that statement starts.
    std::map<std::int32_t, std::int32_t> continued;

    /// The first line of the statement that is under way at the start of `line`.
    [[nodiscard]] std::int32_t startOfStatement(std::int32_t line) const {
        const auto found = continued.find(line);
        return found != continued.end() ? found->second : line;
    }
};

struct SourceOutline {
    std::vector<FunctionOutline> functions;
    std::map<std::string, std::string> constants; ///< The initial values of the integer constants outside functions.

    /// The function that has that line, or null.
    [[nodiscard]] const FunctionOutline* functionAt(std::int32_t line) const {
        const auto found = std::ranges::find_if(
            functions, [&](const FunctionOutline& one) { return line >= one.firstLine && line <= one.lastLine; });
        return found != functions.end() ? &*found : nullptr;
    }
};

} // namespace warplens::trace
