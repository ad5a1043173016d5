#include "core/kernel/ptx/arithmetic.hpp"

#include <algorithm>
#include <bit>

namespace warplens::ptx {
namespace {

constexpr Bits wordMask = 0xFFFFFFFF;

Bits bitAt(Bits value, Bits place) {
    return value >> place & 1;
}

Bits permuted(const Inputs& in) {
    const Bits bytes = (in[0] & wordMask) | in[1] << 32;
    Bits result = 0;
    for (int i = 0; i < 4; ++i) {
        const Bits selector = in[2] >> 4 * i;
        const Bits byte = bytes >> 8 * (selector & 7) & 0xFF;
        result |= ((selector & 8) != 0 ? bitAt(byte, 7) * 0xFF : byte) << 8 * i;
    }
    return result;
}

Bits lookedUp(const Inputs& in) {
    Bits result = 0;
    for (Bits row = 0; row < 8; ++row) {
        const auto matching = [&](Bits source) { return bitAt(row, 2 - source) != 0 ? in[source] : ~in[source]; };
        result |= bitAt(in[3], row) * (matching(0) & matching(1) & matching(2));
    }
    return result;
}

Bits extracted(Type type, const Inputs& in) {
    const Bits top = type.bits - 1;
    const Bits first = in[1] & 0xFF;
    const Bits length = in[2] & 0xFF;
    const Bits sign = type.isSigned() && length > 0 ? bitAt(in[0], std::min(first + length - 1, top)) : 0;
    Bits result = 0;
    for (Bits i = 0; i <= top; ++i) {
        result |= (i < length && first + i <= top ? bitAt(in[0], first + i) : sign) << i;
    }
    return result;
}

Bits inserted(const Inputs& in) {
    Bits result = in[1];
    for (Bits i = 0, at = in[2] & 0xFF; i < (in[3] & 0xFF) && at < 64; ++i, ++at) {
        result = (result & ~(Bits{1} << at)) | bitAt(in[0], i) << at;
    }
    return result;
}

/// `fns`: the place of the n-th set bit from a base.
Bits nthSet(const Inputs& in) {
    const auto offset = static_cast<std::int32_t>(in[2]);
    std::int64_t left = std::max<std::int64_t>(1, std::abs(std::int64_t{offset}));
    for (Bits at = in[1] & wordMask; at < 32; at += offset > 0 ? 1 : ~Bits{0}) {
        if (bitAt(in[0], at) != 0 && --left == 0) {
            return at;
        }
        if (offset == 0) {
            break;
        }
    }
    return wordMask;
}

Scalar shift(const Opcode& opcode, Type type) {
    if (opcode.name() == "shl") {
        return [](const Inputs& in) { return (in[1] & wordMask) < 64 ? in[0] << (in[1] & wordMask) : 0; };
    }
    if (opcode.name() == "shf") {
        return [isLeft = opcode.has("l"), wraps = opcode.has("wrap")](const Inputs& in) {
            const Bits both = (in[0] & wordMask) | in[1] << 32;
            const Bits by = wraps ? in[2] & 31 : std::min<Bits>(in[2] & wordMask, 32);
            return isLeft ? both << by >> 32 : both >> by;
        };
    }
    if (type.isSigned()) {
        return [=](const Inputs& in) {
            return static_cast<Bits>(static_cast<std::int64_t>(type.extended(in[0])) >>
                                     std::min<Bits>(in[1] & wordMask, 63));
        };
    }
    return [=](const Inputs& in) { return (in[1] & wordMask) < 64 ? type.extended(in[0]) >> (in[1] & wordMask) : 0; };
}

Scalar count(const Opcode& opcode, Type type) {
    const std::string_view name = opcode.name();
    if (name == "popc") {
        return [=](const Inputs& in) -> Bits { return std::popcount(type.extended(in[0])); };
    }
    if (name == "clz") {
        return [=](const Inputs& in) -> Bits { return type.bits - std::bit_width(type.extended(in[0])); };
    }
    return [=, givesShift = opcode.has("shiftamt")](const Inputs& in) {
        const Bits value = type.extended(in[0]);
        const Bits width = std::bit_width(type.isSigned() && bitAt(value, 63) != 0 ? ~value : value);
        return width > 0 && givesShift ? type.bits - width : width - 1;
    };
}

Bits reversed(Type type, Bits value) {
    Bits result = 0;
    for (int i = 0; i < type.bits; ++i) {
        result = result << 1 | bitAt(value, i);
    }
    return result;
}

} // namespace

Scalar bitOperation(const Opcode& opcode, Type type) {
    const std::string_view name = opcode.name();
    if (name == "shl" || name == "shr" || name == "shf") {
        return shift(opcode, type);
    }
    if (name == "popc" || name == "clz" || name == "bfind") {
        return count(opcode, type);
    }
    if (name == "not") {
        return [=](const Inputs& in) { return type.extended(~in[0]); };
    }
    if (name == "cnot") {
        return [=](const Inputs& in) -> Bits { return type.extended(in[0]) == 0 ? 1 : 0; };
    }
    if (name == "brev") {
        return [=](const Inputs& in) { return reversed(type, in[0]); };
    }
    if (name == "bfe") {
        return [=](const Inputs& in) { return extracted(type, in); };
    }
    // The other modes of prmt are not supported.
    for (const auto& [known, operation] :
         {std::pair("bfi", &inserted), {"lop3", &lookedUp}, {"fns", &nthSet}, {"prmt", &permuted}}) {
        if (name == known && opcode.words().size() == 2) {
            return operation;
        }
    }
    return {};
}

} // namespace warplens::ptx
