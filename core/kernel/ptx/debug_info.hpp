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
    std::string spelling; ///< The source's name for the type of the number, or for the type that the pointer points at.
    std::string path;     ///< The way to the member, such as "size.x". It is empty if the field is the whole element.
    /// What a pointer points at. It is null for a pointer that is itself behind a pointer.
    std::shared_ptr<const SourceType> target;
    /// The bits that always hold a value. A bit-field has fewer, and so has a member of a union that also has a smaller
    /// member.
    Bits valueBits = ~Bits{0};
};

struct SourceType {
    std::string spelling; ///< The source's name for the type, or for the element type of an array.
    /// The lengths of an array, with 0 for an unknown one. It is empty for any other type.
    std::vector<std::int64_t> shape;
    std::int64_t elementBytes = 0;
    std::vector<Field> fields; ///< The fields of one element, in order. Only the first few hundred are listed.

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
    std::int64_t offset = 0; ///< Its offset in bytes from `%SP`.
    std::int64_t bytes = 0;
    SourceName source; ///< Its name and its type, without the type's fields.
};

struct DebugInfo {
    /// The parameters of each function, by the function's name in the PTX.
    std::map<std::string, std::vector<SourceName>> parameters;
    /// The module's variables. For each local pointer whose name starts with `shapePrefix`, it also has the pointer's
    /// target, under the rest of that name.
    std::vector<SourceName> variables;
    std::vector<LocalVariable> locals; ///< Sorted by function and offset.
};

/// The debug data has no entry for a function's `__shared__` arrays. So the source is given a pointer to each, whose
/// name is this prefix followed by the array's name.
inline constexpr std::string_view shapePrefix = "warplens_shape_";

/// The lines of `text` that are neither empty nor debug data.
[[nodiscard]] std::vector<std::string_view> linesOfCode(std::string_view text);

/// Reads as much of the module's debug data as it can, and skips the rest.
[[nodiscard]] DebugInfo debugInfoOf(const Module& module);

} // namespace warplens::ptx
