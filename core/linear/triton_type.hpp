#pragma once

#include "core/cute/atoms/element_type.hpp"
#include "core/linear/shared_layouts.hpp"

namespace warplens::linear {

/// The GPU that a module was compiled for.
struct Target {
    int sm = 0;      ///< NVIDIA's compute capability times ten, or 0.
    std::string amd; ///< AMD's name, such as "gfx942", or empty.
};

/// How a tensor in registers gets into shared memory or out of it.
struct MemoryUse {
    enum class Kind : std::uint8_t { Load, Store, AsyncCopy };

    Kind kind = Kind::Load;
    /// For an asynchronous copy, how many elements are side by side in global memory. It is 0 if that is not known.
    std::int64_t contiguity = 0;

    bool operator==(const MemoryUse&) const = default;
};

/// What a Triton value is apart from its layout.
struct TypeFacts {
    std::string element; ///< As Triton spells it, such as "f16". It is empty if it is not known.
    /// The shape of the whole buffer, if the value is a part of one. Otherwise it is empty.
    Shape allocation;
    Target target;
    std::optional<MemoryUse> use;
};

/// A tensor or a buffer of Triton's: an encoding applied to a shape. It may also be an encoding alone, which then takes
/// the shape of its own pattern.
class TritonType {
public:
    /// Throws InputError for what Triton refuses. A buffer's shape may have one more dimension than its encoding, which
    /// counts the buffers of a ring.
    explicit TritonType(Encoding encoding, const Shape& shape = {}, TypeFacts given = {});

    [[nodiscard]] const Encoding& encoding() const { return m_encoding; }
    [[nodiscard]] bool hasOwnShape() const { return m_hasOwnShape; }
    /// The shape of the tensor, or of one buffer of a ring.
    [[nodiscard]] const Shape& shape() const { return m_shape; }
    [[nodiscard]] std::int64_t buffers() const { return m_buffers.value_or(1); }

    /// The layout of the tensor, or of the whole allocation. Throws InputError for tensor memory.
    [[nodiscard]] const LinearLayout& layout() const;
    /// For a buffer in shared memory, maps an element's index to its offset before padding, and to its CTA.
    [[nodiscard]] LinearLayout placement() const;

    /// The width of an element, or 0 if it is not known.
    [[nodiscard]] int elementBits() const;
    /// The lanes of a warp, for a tensor in registers.
    [[nodiscard]] std::int32_t lanes() const { return 1 << layout().basesOf(laneInput).size(); }
    /// The name of the AMD hardware that it is for, or an empty string.
    [[nodiscard]] std::string amdName() const;

    /// Writes the type as Triton does, or only the attribute if it has no shape of its own.
    friend std::string toString(const TritonType& type);

    TypeFacts facts;

private:
    Encoding m_encoding;
    bool m_hasOwnShape;
    Shape m_shape;
    std::optional<std::int64_t> m_buffers;
    std::optional<LinearLayout> m_layout;
};

/// A few words for a list, such as "128x64xf16 blocked".
[[nodiscard]] std::string summaryOf(const TritonType& type);

/// Translate between Triton's name of an element type, such as "f8E5M2", and the catalogue's, such as "e5m2".
[[nodiscard]] std::string catalogueNameOf(std::string_view tritonName);
[[nodiscard]] std::string tritonNameOf(const ElementType& type);

} // namespace warplens::linear
