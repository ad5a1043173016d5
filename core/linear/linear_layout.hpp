#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplens::linear {

using Shape = std::vector<std::int64_t>;
using Coordinate = std::vector<std::int64_t>;

/// An input or an output of a layout, which takes 2 to the power of `bits` values.
struct Dimension {
    std::string name;
    int bits = 0;

    bool operator==(const Dimension&) const = default;
};

/// A linear map over F2, in which addition is XOR. It is the one form of all Triton's layouts.
///
/// The inputs are packed into one number, the first in its lowest bits, and so are the outputs. The layout has a basis
/// for each bit of the input, and maps a number to the XOR of the bases of its set bits:
///
///     bases 1, 2, 5, 10      input   0 1 2 3   4 5 6 7    8  9 10 11
///                            output  0 1 2 3   5 4 7 6   10 11  8  9
class LinearLayout {
public:
    static constexpr int maxBits = 48;

    /// Throws InputError past maxBits.
    LinearLayout(std::vector<Dimension> inputs, std::vector<Dimension> outputs, std::vector<std::uint64_t> bases);

    [[nodiscard]] const std::vector<Dimension>& inputs() const { return m_inputs; }
    [[nodiscard]] const std::vector<Dimension>& outputs() const { return m_outputs; }
    [[nodiscard]] std::span<const std::uint64_t> bases() const { return m_bases; }
    /// The bases of one input. There are none if the layout has no input of that name.
    [[nodiscard]] std::span<const std::uint64_t> basesOf(std::string_view input) const;

    [[nodiscard]] std::uint64_t operator()(std::uint64_t input) const;

    [[nodiscard]] bool isInjective() const;
    [[nodiscard]] bool isSurjective() const;

    bool operator==(const LinearLayout&) const = default;

private:
    std::vector<Dimension> m_inputs;
    std::vector<Dimension> m_outputs;
    std::vector<std::uint64_t> m_bases;
};

/// Law: result(x) == outer(inner(x)). Throws InputError unless the outputs of `inner` are the inputs of `outer`.
[[nodiscard]] LinearLayout compose(const LinearLayout& outer, const LinearLayout& inner);

/// Law: layout(result(y)) == y. Of several inputs with one output it gives the least, so that a copy is never preferred
/// to the original. Throws InputError unless the layout is surjective.
[[nodiscard]] LinearLayout inverse(const LinearLayout& layout);

/// All the XORs of some vectors.
class Subspace {
public:
    /// False if it held the vector already.
    bool add(std::uint64_t vector);
    void add(std::span<const std::uint64_t> vectors);
    [[nodiscard]] bool contains(std::uint64_t vector) const { return reduced(vector) == 0; }
    [[nodiscard]] int dimension() const { return static_cast<int>(m_basis.size()); }

private:
    [[nodiscard]] std::uint64_t reduced(std::uint64_t vector) const;

    std::vector<std::uint64_t> m_basis; ///< No vector has the highest bit of an earlier one.
};

// A layout into a tensor has the last dimension as its first output. So its value is the element's row-major index.

/// The outputs for a shape whose extents are powers of two.
[[nodiscard]] std::vector<Dimension> dimensionsOf(const Shape& shape);
[[nodiscard]] Shape shapeOf(const LinearLayout& layout);
[[nodiscard]] std::uint64_t indexOf(const Coordinate& coordinate, const Shape& shape);
[[nodiscard]] Coordinate coordinateOf(std::uint64_t index, const Shape& shape);

/// The exponent of a power of two.
[[nodiscard]] int log2Of(std::int64_t number);

// The names of the inputs.
inline constexpr const char* registerInput = "register";
inline constexpr const char* laneInput = "lane";
inline constexpr const char* warpInput = "warp";
inline constexpr const char* blockInput = "block";
inline constexpr const char* offsetInput = "offset";

} // namespace warplens::linear
