#pragma once

// The names and types that `-G` leaves in a module, as DWARF.

#include "core/kernel/ptx/numbers.hpp"

#include <map>
#include <memory>

namespace warplens::ptx {

struct SourceType;

/// A number or a pointer inside a type.
struct Field {
    std::int64_t offset = 0;
    Type type;
    bool isPointer = false;
    std::string spelling;                     ///< Of the number, or of what is pointed at.
    std::string path;                         ///< "size.x". Empty if it is the whole.
    std::shared_ptr<const SourceType> target; ///< For a pointer that is not itself behind one.
};

struct SourceType {
    std::string spelling;            ///< Of an array's element.
    std::vector<std::int64_t> shape; ///< Empty unless it is an array. An unknown length is 0.
    std::int64_t elementBytes = 0;
    std::vector<Field> fields; ///< Of one element, in order. Only the first few hundred.
};

struct SourceName {
    std::string name;
    SourceType type;
};

struct DebugInfo {
    std::map<std::string, std::vector<SourceName>> parameters; ///< By their function's name in the PTX.
    /// Those of the module, and for each local pointer called `shapePrefix` and a name, its target under that name.
    std::vector<SourceName> variables;
};

/// A function's `__shared__` arrays have no entry of their own, so the source is given such a pointer to each.
inline constexpr std::string_view shapePrefix = "warplens_shape_";

/// The lines of `text` that are neither empty nor debug data.
[[nodiscard]] std::vector<std::string_view> linesOfCode(std::string_view text);

/// As much as can be read.
[[nodiscard]] DebugInfo debugInfoOf(const Module& module);

} // namespace warplens::ptx
