#include "core/linear/triton_type.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/hardware/hardware.hpp"
#include "core/linear/distributed_layouts.hpp"
#include "core/linear/shape.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::linear {
namespace {

struct ElementName {
    std::string_view triton;
    std::string_view catalogue;
};

constexpr auto elementNames = std::to_array<ElementName>({{"f8E4M3FN", "e4m3"},
                                                          {"f8E5M2", "e5m2"},
                                                          {"f8E4M3FNUZ", "fp8"},
                                                          {"f8E5M2FNUZ", "bf8"},
                                                          {"i8", "s8"},
                                                          {"i32", "s32"}});

constexpr int maxTensorBits = 20; // Triton's own limit.
constexpr int maxBufferBits = 24;

Shape tileOf(const Encoding& encoding) {
    if (encoding.isDistributed()) {
        return distributedTile(encoding);
    }
    return encoding.isShared() ? sharedTile(encoding)
                               : Shape{encoding.number("blockM", 128), encoding.number("blockN", 4)};
}

/// An MFMA of 64×4 that is not transposed has layouts for its operands, but none for its result.
void requireResultLayout(const Encoding& encoding) {
    if (encoding.kind == Encoding::Kind::Slice) {
        requireResultLayout(*encoding.parent);
    } else if (encoding.kind == Encoding::Kind::AmdMfma && encoding.list("instrShape")[1] == 4 &&
               !encoding.flag("isTransposed")) {
        encoding.refuse("of 64×4 must be transposed");
    }
}

std::string dimensionsText(const Shape& shape, std::optional<std::int64_t> buffers, const std::string& element) {
    return (buffers ? fmt::format("{}x", *buffers) : "") + shapeText(shape) + (element.empty() ? "" : 'x' + element);
}

} // namespace

TritonType::TritonType(Encoding encoding, const Shape& shape, TypeFacts given)
    : facts(std::move(given)), m_encoding(std::move(encoding)), m_hasOwnShape(!shape.empty()), m_shape(shape) {
    requireKnownKeys(m_encoding);
    const std::size_t rank = m_encoding.rank();
    m_shape = m_hasOwnShape ? m_shape : tileOf(m_encoding);
    if (!m_encoding.isDistributed() && m_shape.size() == rank + 1) {
        m_buffers = m_shape.front();
        m_shape.erase(m_shape.begin());
    }
    if (m_shape.size() != rank) {
        m_encoding.refuse(fmt::format("has {}, but the shape {} has {}",
                                      counted(static_cast<std::int64_t>(rank), "dimension"),
                                      shortened(shapeText(m_shape), 60), m_shape.size()));
    }
    requireShape(m_shape, m_encoding.isDistributed() ? maxTensorBits : maxBufferBits);
    Shape& whole = facts.allocation;
    whole.erase(whole.begin(), whole.end() - std::min(std::ssize(whole), std::ssize(m_shape)));
    whole = whole == m_shape ? Shape() : whole;
    if (!whole.empty() && !std::ranges::equal(m_shape, whole, std::less_equal())) {
        throw InputError(fmt::format("a buffer of {} has no part of {}", shapeText(whole), shapeText(m_shape)));
    }
    requireShape(whole, maxBufferBits);
    if (m_encoding.isDistributed()) {
        m_layout = distributedLayout(m_encoding, m_shape);
        // Without a shape, it may still become the parent of an operand.
        if (m_hasOwnShape) {
            requireResultLayout(m_encoding);
        }
    } else if (m_encoding.isShared()) {
        m_layout = sharedLayout(m_encoding, whole.empty() ? m_shape : whole);
    }
}

const LinearLayout& TritonType::layout() const {
    if (!m_layout) {
        throw InputError("this buffer is in tensor memory, where warplens does not model Triton's layouts");
    }
    return *m_layout;
}

LinearLayout TritonType::placement() const {
    if (facts.allocation.empty()) {
        return inverse(layout());
    }
    const Shape whole = shapeOf(layout());
    std::vector<std::uint64_t> bases;
    for (std::uint64_t index = 1; index <= indexOf(coordinateOf(~std::uint64_t{0}, m_shape), m_shape); index *= 2) {
        bases.push_back(indexOf(coordinateOf(index, m_shape), whole));
    }
    return compose(inverse(layout()), {dimensionsOf(m_shape), layout().outputs(), std::move(bases)});
}

int TritonType::elementBits() const {
    const std::string& name = facts.element;
    if (name.empty()) {
        return m_encoding.isShared() ? static_cast<int>(m_encoding.number("elementBitWidth", 0)) : 0;
    }
    if (holds(name, "ptr")) {
        return 64;
    }
    const std::size_t first = std::min(name.find_first_of("0123456789"), name.size());
    const std::size_t end = name.find_first_not_of("0123456789", first);
    return static_cast<int>(
        std::clamp<std::int64_t>(parseNumber(std::string_view(name).substr(first, end - first)).value_or(0), 0, 128));
}

std::string TritonType::amdName() const {
    using enum Encoding::Kind;
    const Encoding::Kind kind = m_encoding.root().kind;
    if (!facts.target.amd.empty()) {
        return "AMD " + facts.target.amd;
    }
    const bool isOfAmd = kind == AmdMfma || kind == AmdWmma || kind == RotatingShared ||
                         (m_encoding.isDistributed() && lanes() > warpSize);
    return isOfAmd ? "AMD's GPUs" : "";
}

std::string toString(const TritonType& type) {
    const Encoding& encoding = type.encoding();
    if (!type.hasOwnShape()) {
        return toString(encoding);
    }
    // Triton has no spelling for a type whose elements are not known.
    const std::string dimensions =
        dimensionsText(type.m_shape, type.m_buffers, type.facts.element.empty() ? "?" : type.facts.element);
    if (encoding.isDistributed()) {
        return fmt::format("tensor<{}, {}>", dimensions, toString(encoding));
    }
    return fmt::format("!ttg.memdesc<{}, {}, {}{}>", dimensions, toString(encoding),
                       encoding.isShared() ? "#ttg.shared_memory" : "#ttng.tensor_memory",
                       type.facts.allocation.empty() ? "" : ", " + shapeText(type.facts.allocation));
}

std::string summaryOf(const TritonType& type) {
    const Encoding& encoding = type.encoding();
    std::string kind(nameOf(encoding.kind));
    if (encoding.kind == Encoding::Kind::DotOperand) {
        kind = encoding.number("opIdx") == 0 ? "operand A" : "operand B";
    }
    kind += encoding.parent ? fmt::format(" of {}", nameOf(encoding.root().kind)) : "";
    const std::string ring = type.buffers() > 1 ? fmt::format("{}x", type.buffers()) : "";
    return type.hasOwnShape() ? ring + dimensionsText(type.shape(), std::nullopt, type.facts.element) + ' ' + kind
                              : kind;
}

std::string catalogueNameOf(std::string_view tritonName) {
    const auto* const found = std::ranges::find(elementNames, tritonName, &ElementName::triton);
    return std::string(found != elementNames.end() ? found->catalogue : tritonName);
}

std::string tritonNameOf(const ElementType& type) {
    if (const auto* const found = std::ranges::find(elementNames, type.name, &ElementName::catalogue);
        found != elementNames.end()) {
        return std::string(found->triton);
    }
    return type.name.ends_with("f16") || type.name.starts_with('f') ? std::string(type.name)
                                                                    : fmt::format("i{}", type.bits);
}

} // namespace warplens::linear
