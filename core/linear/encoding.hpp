#pragma once

#include "core/cute/layout/tree.hpp"
#include "core/linear/linear_layout.hpp"

#include <map>
#include <memory>
#include <optional>

namespace warplens::linear {

/// The value of one of an encoding's parameters: a number, a list, or a list of lists. A flag is 0 or 1.
using Numbers = Tree<std::int64_t>;

[[nodiscard]] Numbers listOf(std::span<const std::int64_t> numbers);
[[nodiscard]] Numbers listOf(std::span<const Coordinate> lists);

/// One of Triton's layout attributes, such as `#ttg.blocked<{…}>`. It is a rule that gives a layout for any shape.
///
/// Parameters go by the keys of Triton 3.6. The methods that read one throw InputError if it is missing or malformed.
struct Encoding {
    enum class Kind : std::uint8_t {
        Blocked,
        Linear,
        NvidiaMma,
        AmdMfma,
        AmdWmma,
        Slice,
        DotOperand,
        SwizzledShared,
        RotatingShared,
        NvmmaShared,
        PaddedShared,
        SharedLinear,
        TensorMemory,
        TensorMemoryScales,
    };

    /// The deepest nesting of slices and operands.
    static constexpr int maxDepth = 16;

    Kind kind = Kind::Blocked;
    std::map<std::string, Numbers, std::less<>> parameters;
    std::shared_ptr<const Encoding> parent; ///< That of a slice or an operand.

    [[nodiscard]] bool isDistributed() const { return kind < Kind::SwizzledShared; }
    [[nodiscard]] bool isShared() const { return !isDistributed() && kind < Kind::TensorMemory; }
    /// The encoding itself, or else its furthest ancestor.
    [[nodiscard]] const Encoding& root() const { return parent ? parent->root() : *this; }

    [[nodiscard]] bool has(std::string_view key) const { return parameters.contains(key); }
    [[nodiscard]] std::int64_t number(std::string_view key, std::optional<std::int64_t> otherwise = {}) const;
    [[nodiscard]] std::int64_t powerOfTwo(std::string_view key) const;
    /// A flag that is left out is false.
    [[nodiscard]] bool flag(std::string_view key) const { return number(key, 0) != 0; }
    /// If `length` is given, the list must have it.
    [[nodiscard]] std::vector<std::int64_t> list(std::string_view key, std::optional<std::size_t> length = {}) const;
    [[nodiscard]] std::vector<std::int64_t> powersOfTwo(std::string_view key, std::size_t length) const;
    /// The dimensions from the fastest to the slowest.
    [[nodiscard]] std::vector<std::int64_t> order() const;
    /// Lists of `length` numbers each. There are none if the key is left out.
    [[nodiscard]] std::vector<Coordinate> lists(std::string_view key, std::size_t length) const;

    /// The number of dimensions of the tensors that it applies to.
    [[nodiscard]] std::size_t rank() const;

    bool operator==(const Encoding& other) const;

    /// Throws an InputError that starts with the encoding's name.
    [[noreturn]] void refuse(const std::string& cause, std::string hint = {}) const;
};

inline constexpr std::size_t maxRank = 8;

/// Returns Triton's name, such as `blocked` or `dot_op`.
[[nodiscard]] std::string_view nameOf(Encoding::Kind kind);
/// Throws InputError, with a suggestion, for a name that is none of those.
[[nodiscard]] Encoding::Kind kindNamed(std::string_view name);

/// Throws InputError for a key that the encoding does not have, a parent out of place, and too deep a nesting.
void requireKnownKeys(const Encoding& encoding);

/// Writes the attribute as Triton 3.6 does, but with a parent in place of its alias.
[[nodiscard]] std::string toString(const Encoding& encoding);

} // namespace warplens::linear
