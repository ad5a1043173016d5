#include "core/cute/algebra/swizzle.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/recast.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace warplens {
namespace {

constexpr std::int64_t highestBit = 40;

Integer power(int exponent) {
    return Integer::fixed(std::int64_t{1} << exponent);
}

/// An offset seen as fields: the bits below the swizzle, its lower group, the bits between, its upper group, the rest.
/// `groupMode(position)` gives the modes for the group that starts at that bit; the other fields keep or lose theirs.
template <class GroupMode>
Layout fieldsOf(const Swizzle& swizzle, bool keepsOtherBits, const GroupMode& groupMode) {
    const int between = swizzle.base() + swizzle.bits();
    const int upper = swizzle.base() + std::abs(swizzle.shift());
    const auto other = [&](int position, int width) {
        return Layout(power(width), keepsOtherBits ? power(position) : Integer::fixed(0));
    };
    return concatenate({other(0, swizzle.base()), groupMode(swizzle.base()), other(between, upper - between),
                        groupMode(upper), other(upper + swizzle.bits(), 0)});
}

/// Returns the layout that maps an offset to its swizzled bits alone, or to all the other bits.
Layout bitFilter(const Swizzle& swizzle, bool keepsSwizzledBits) {
    return fieldsOf(swizzle, !keepsSwizzledBits, [&](int position) {
        return Layout(power(swizzle.bits()), keepsSwizzledBits ? power(position) : Integer::fixed(0));
    });
}

/// An offset whose bits under `unknownMask` are dynamic and have no value.
struct PartlyKnownOffset {
    MixedOffset known;
    std::int64_t unknownMask = 0;
};

/// Returns the offset of `coord` in `bits`, a layout of power-of-two strides, and which of its bits are dynamic.
PartlyKnownOffset mixedOffsetOf(const Layout& bits, const IntTuple& coord) {
    const std::vector<Integer> digits = coordinateOf(coord, bits.shape()).leaves();
    const std::vector<Mode> modes = flatModes(bits);
    PartlyKnownOffset offset;
    for (std::size_t i = 0; i < modes.size(); ++i) {
        const Integer part = digits[i] * modes[i].stride;
        const std::int64_t mask = part.isStatic() ? 0 : (modes[i].extent.value() - 1) * modes[i].stride.value();
        offset.known.value ^= part.isKnown() ? part.value() : 0;
        offset.known.dynamicMask |= mask;
        offset.unknownMask |= part.isKnown() ? 0 : mask;
    }
    return offset;
}

/// With the bits in `offset` settled, setting any one further bit moves the swizzled offset by a fixed amount.
Layout asPlainStrides(const Swizzle& swizzle, const MixedOffset& offset, std::int64_t unknownMask) {
    return fieldsOf(swizzle, true, [&](int position) {
        std::vector<Mode> modes;
        for (int i = 0; i < swizzle.bits(); ++i) {
            const std::int64_t bit = power(position + i).value();
            const int partner = position == swizzle.base() ? position + std::abs(swizzle.shift()) : swizzle.base();
            const std::int64_t partnerBit = power(partner + i).value();
            const std::int64_t start = offset.value & partnerBit;
            const bool isStatic = (offset.dynamicMask & partnerBit) == 0;
            const Integer step(swizzle(start | bit) - swizzle(start),
                               isStatic ? Integer::Kind::Static : Integer::Kind::Dynamic);
            modes.push_back({Integer::fixed(2), (unknownMask & partnerBit) == 0 ? step : Integer::unknown()});
        }
        return layoutOfModes(modes);
    });
}

Integer integerOf(const MixedOffset& offset) {
    return {offset.value, offset.dynamicMask == 0 ? Integer::Kind::Static : Integer::Kind::Dynamic};
}

Slice sliceSwizzled(const Layout& layout, const Swizzling& swizzling, const Tiler& coord) {
    const Swizzle& swizzle = swizzling.swizzle;
    const Layout kept = slice(coord, layout);
    const Layout fixed = dice(coord, layout);
    const IntTuple fixedCoord = intTupleOf(dice(coord, coord)).value_or(Integer());
    const Layout swizzledBits = bitFilter(swizzle, true);

    const auto [added, unknownMask] = mixedOffsetOf(composition(swizzledBits, fixed), fixedCoord);
    const MixedOffset inside{swizzling.offset.value ^ added.value, swizzling.offset.dynamicMask | added.dynamicMask};
    const IntTuple outside = valueAt(composition(bitFilter(swizzle, false), fixed), tilerOf(fixedCoord));

    const Layout reached = composition(swizzledBits, kept);
    const Integer active = valueAt(reached, tilerOf(size(reached) - Integer::fixed(1))).leaf();
    if (!active.isStatic() || (active.value() & swizzle.effect(active.value())) != 0) {
        if (unknownMask != 0) {
            throw InputError("this slice of a swizzled layout starts at a ?, on which its swizzle depends");
        }
        return {{kept, Swizzling{swizzle, inside}}, outside};
    }
    const Integer start =
        unknownMask == 0 ? integerOf({swizzle(inside.value), inside.dynamicMask}) : Integer::unknown();
    return {ComposedLayout{composition(asPlainStrides(swizzle, inside, unknownMask), kept)}, sum(start, outside)};
}

std::string toString(const MixedOffset& offset) {
    const auto [value, mask] = offset;
    return mask == 0 ? fmt::format("_{}", value)
                     : fmt::format("M_{}|({}&{})={}", value & ~mask, value & mask, mask, value);
}

} // namespace

Swizzle::Swizzle(std::int64_t bits, std::int64_t base, std::int64_t shift)
    : m_bits(static_cast<int>(bits)), m_base(static_cast<int>(base)), m_shift(static_cast<int>(shift)) {
    if (std::min(bits, base) < 0 || std::max({bits, base, std::abs(shift)}) > highestBit ||
        bits + base + std::abs(shift) > highestBit) {
        throw InputError(
            fmt::format("Swizzle<{},{},{}> reaches outside the bits 0 to {}", bits, base, shift, highestBit));
    }
    if (std::abs(shift) < bits) {
        throw InputError(fmt::format("Swizzle<{},{},{}> shifts by {}, which is less than its {} bits", bits, base,
                                     shift, std::abs(shift), bits),
                         "the bits that it reads and those that it changes would overlap");
    }
}

std::int64_t Swizzle::readMask() const {
    return ((std::int64_t{1} << m_bits) - 1) << (m_base + std::max(0, m_shift));
}

std::int64_t Swizzle::changedMask() const {
    return effect(readMask());
}

std::int64_t Swizzle::effect(std::int64_t offset) const {
    return m_shift >= 0 ? (offset & readMask()) >> m_shift : (offset & readMask()) << -m_shift;
}

Swizzle Swizzle::widened(int log2Factor) const {
    const int base = m_base - log2Factor;
    return {std::max(0, m_bits + std::min(0, base)), std::max(0, base), m_shift};
}

void Swizzling::requireWidth() const {
    if (lacksWidth) {
        throw InputError(
            fmt::format("the Python DSL applies {} to byte addresses, and the width of the elements is not known",
                        toString(swizzle)),
            "give it", {{Setting::Kind::Definition, {fmt::format("{}=16", elementBitsName)}}});
    }
}

Swizzle Swizzling::onElements() const {
    requireWidth();
    return elementBits == 0 ? swizzle : swizzle.widened(exactLog2(elementBits) - 3);
}

IntTuple valueAt(const ComposedLayout& composed, const Tiler& coord) {
    IntTuple plain = valueAt(composed.layout, coord);
    if (!composed.swizzling) {
        return plain;
    }
    const Integer offset = size(plain) + integerOf(composed.swizzling->offset);
    return offset.isKnown() ? Integer(composed.swizzling->swizzle(offset.value()), offset.kind()) : Integer::unknown();
}

Slice sliceAndOffset(const ComposedLayout& composed, const Tiler& coord) {
    const IntTuple offset = valueAt(composed.layout, coord);
    if (!composed.swizzling) {
        return {{slice(coord, composed.layout)}, offset};
    }
    if (dice(coord, coord).rank() == 0) {
        return {composed.with(slice(coord, composed.layout)), offset};
    }
    composed.swizzling->requireWidth();
    return sliceSwizzled(composed.layout, *composed.swizzling, coord);
}

Swizzle carriedThrough(const Layout& layout, const Swizzle& swizzle) {
    const auto image = [&](std::int64_t mask) {
        return static_cast<std::uint64_t>(size(valueAt(layout, tilerOf(Integer::fixed(mask)))).value());
    };
    const std::uint64_t read = image(swizzle.readMask());
    const std::uint64_t changed = image(swizzle.changedMask());
    if (read == 0 && changed == 0) {
        return {0, 0, 0};
    }
    const Swizzle carried(std::popcount(read), std::countr_zero(read | changed),
                          std::countr_zero(read) - std::countr_zero(changed));
    if (static_cast<std::uint64_t>(carried.readMask()) != read ||
        static_cast<std::uint64_t>(carried.changedMask()) != changed) {
        throw InputError(fmt::format("{} scatters the bits of {}, so the result is not a swizzle", toString(layout),
                                     toString(swizzle)));
    }
    return carried;
}

ComposedLayout recast(const ComposedLayout& composed, std::int64_t oldBits, std::int64_t newBits) {
    if (oldBits < 1 || newBits < 1) {
        throw InputError("the factor of a recast must be 1 or more");
    }
    const std::int64_t narrower = oldBits / std::gcd(oldBits, newBits);
    const std::int64_t wider = newBits / std::gcd(oldBits, newBits);
    ComposedLayout result = composed.with(downcast(upcast(composed.layout, wider), narrower));
    if (std::optional<Swizzling>& swizzling = result.swizzling) {
        const int log2Factor = exactLog2(wider) - exactLog2(narrower);
        const auto scaled = [&](std::int64_t number) { return checkedProduct(number, narrower) / wider; };
        swizzling->offset = {scaled(swizzling->offset.value), scaled(swizzling->offset.dynamicMask)};
        if (swizzling->elementBits == 0) {
            swizzling->swizzle = swizzling->swizzle.widened(log2Factor);
        } else {
            swizzling->elementBits = 1 << std::clamp(exactLog2(swizzling->elementBits) + log2Factor, 0, 30);
        }
    }
    return result;
}

int exactLog2(std::int64_t number) {
    if (number < 1 || !std::has_single_bit(static_cast<std::uint64_t>(number))) {
        throw InputError(fmt::format("a swizzle can be scaled only by a power of two, and {} is not one", number));
    }
    return std::countr_zero(static_cast<std::uint64_t>(number));
}

std::string toString(const Swizzle& swizzle) {
    return fmt::format("Sw<{},{},{}>", swizzle.bits(), swizzle.base(), swizzle.shift());
}

std::string toString(const ComposedLayout& composed) {
    if (!composed.swizzling) {
        return toString(composed.layout);
    }
    const auto& [swizzle, offset, elementBits, lacksWidth] = *composed.swizzling;
    return fmt::format("{} o {} o {}", toString(swizzle),
                       elementBits == 0 ? toString(offset) : fmt::format("smem_ptr[{}b](unset)", elementBits),
                       toString(composed.layout));
}

} // namespace warplens
