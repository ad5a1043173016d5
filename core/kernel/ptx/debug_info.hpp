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
    /// The bits that always hold a value: fewer for a bit-field, and for a member of a union that has a smaller one.
    Bits valueBits = ~Bits{0};
};

struct SourceType {
    std::string spelling;            ///< Of an array's element.
    std::vector<std::int64_t> shape; ///< Empty unless it is an array. An unknown length is 0.
    std::int64_t elementBytes = 0;
    std::vector<Field> fields; ///< Of one element, in order. Only the first few hundred.

    /// For each byte of an element, the bits that belong to no member.
    [[nodiscard]] std::vector<std::uint8_t> padding() const;
};

struct SourceName {
    std::string name;
    SourceType type;
};

/// A variable that a function keeps in local memory.
struct LocalVariable {
    std::uint32_t function = 0;
    std::int64_t offset = 0; ///< From `%SP`.
    std::int64_t bytes = 0;
    SourceName source; ///< Its type has no fields.
};

struct DebugInfo {
    std::map<std::string, std::vector<SourceName>> parameters; ///< By their function's name in the PTX.
    /// Those of the module, and for each local pointer called `shapePrefix` and a name, its target under that name.
    std::vector<SourceName> variables;
    std::vector<LocalVariable> locals; ///< Sorted by function and offset.
};

/// A function's `__shared__` arrays have no entry of their own, so the source is given such a pointer to each.
inline constexpr std::string_view shapePrefix = "warplens_shape_";

/// The lines of `text` that are neither empty nor debug data.
[[nodiscard]] std::vector<std::string_view> linesOfCode(std::string_view text);

/// As much as can be read.
[[nodiscard]] DebugInfo debugInfoOf(const Module& module);

} // namespace warplens::ptx
