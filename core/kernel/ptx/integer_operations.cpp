#include "core/kernel/ptx/arithmetic.hpp"

#include <algorithm>
#include <limits>

namespace warplens::ptx {
namespace {

__extension__ using Wide = __int128;
__extension__ using WideBits = unsigned __int128;

Wide widened(Type type, Bits value) {
    return type.isSigned() ? Wide{static_cast<std::int64_t>(type.extended(value))} : Wide{type.extended(value)};
}

Bits saturated(Wide number) {
    return static_cast<Bits>(
        std::clamp<Wide>(number, std::numeric_limits<std::int32_t>::min(), std::numeric_limits<std::int32_t>::max()));
}

/// `mul`, `mad` and their 24-bit forms.
Scalar product(const Opcode& opcode, Type type, bool adds) {
    const bool is24 = opcode.name().ends_with("24");
    const Type factor{type.kind, is24 ? 24 : type.bits};
    const Bits addend = adds ? ~Bits{0} : 0;
    if (!opcode.has("hi")) {
        return [=](const Inputs& in) { return factor.extended(in[0]) * factor.extended(in[1]) + (in[2] & addend); };
    }
    return [=, shift = is24 ? 16 : type.bits](const Inputs& in) {
        const WideBits whole =
            static_cast<WideBits>(widened(factor, in[0])) * static_cast<WideBits>(widened(factor, in[1]));
        return static_cast<Bits>(whole >> shift) + (in[2] & addend);
    };
}

/// `dp4a` and `dp2a`.
Scalar dotProduct(const Opcode& opcode) {
    const int terms = opcode.name() == "dp4a" ? 4 : 2;
    const Type a{opcode.type(0).kind, 32 / terms};
    const Type b{opcode.type(1).kind, 8};
    return [=, firstByte = opcode.has("hi") ? 2 : 0](const Inputs& in) {
        Bits sum = in[2];
        for (int i = 0; i < terms; ++i) {
            sum += a.extended(in[0] >> i * a.bits) * b.extended(in[1] >> 8 * (firstByte + i));
        }
        return sum;
    };
}

Scalar signedOperation(const Opcode& opcode, std::string_view name, Type type) {
    const auto of = [type](auto operation) -> Scalar {
        return
            [=](const Inputs& in) { return static_cast<Bits>(operation(widened(type, in[0]), widened(type, in[1]))); };
    };
    if (name == "add" || name == "sub") {
        return of([sign = name == "add" ? 1 : -1](Wide a, Wide b) { return saturated(a + sign * b); });
    }
    // PTX leaves division by zero open. This is what Hopper gives.
    if (name == "div") {
        return of([](Wide a, Wide b) { return b == 0 ? -1 : a / b; });
    }
    if (name == "rem") {
        return of([](Wide a, Wide b) { return b == 0 ? -1 : a % b; });
    }
    if (name == "min" || name == "max") {
        return of([isMin = name == "min", isRelu = opcode.has("relu")](Wide a, Wide b) {
            const Wide chosen = isMin == (a < b) ? a : b;
            return isRelu ? std::max<Wide>(chosen, 0) : chosen;
        });
    }
    if (name == "abs") {
        return of([](Wide a, Wide) { return std::max(a, -a); });
    }
    if (name == "sad") {
        return [distance = of([](Wide a, Wide b) { return std::max(a - b, b - a); })](const Inputs& in) {
            return distance(in) + in[2];
        };
    }
    throw Unsupported();
}

} // namespace

Scalar integerOperation(const Opcode& opcode, std::string_view name, Type type) {
    if (name == "add" && !opcode.has("sat")) {
        return [](const Inputs& in) { return in[0] + in[1]; };
    }
    if (name == "sub" && !opcode.has("sat")) {
        return [](const Inputs& in) { return in[0] - in[1]; };
    }
    if (name == "neg") {
        return [](const Inputs& in) { return 0 - in[0]; };
    }
    if (name == "and") {
        return [](const Inputs& in) { return in[0] & in[1]; };
    }
    if (name == "or") {
        return [](const Inputs& in) { return in[0] | in[1]; };
    }
    if (name == "xor") {
        return [](const Inputs& in) { return in[0] ^ in[1]; };
    }
    if ((name == "mul" || name == "mad" || name == "mul24" || name == "mad24") && !opcode.has("sat")) {
        return product(opcode, type, name.starts_with("mad"));
    }
    return name == "dp4a" || name == "dp2a" ? dotProduct(opcode) : signedOperation(opcode, name, type);
}

Arithmetic withCarry(const Opcode& opcode) {
    const Type type{Type::Kind::Unsigned, opcode.type().bits};
    const bool takesCarry = opcode.name().size() == 4;
    const bool subtracts = opcode.name().starts_with("sub");
    const Scalar multiplied = opcode.name().starts_with("mad") ? product(opcode, opcode.type(), false) : Scalar();
    const auto exact = [=](const Inputs& in) {
        const Wide rest = widened(type, in[multiplied ? 2 : 1]) + (takesCarry ? in[3] & 1 : 0);
        return widened(type, multiplied ? multiplied(in) : in[0]) + (subtracts ? -rest : rest);
    };
    const Scalar carry = [=](const Inputs& in) { return static_cast<Bits>(exact(in) >> type.bits & 1); };
    return {[=](const Inputs& in) { return static_cast<Bits>(exact(in)); }, opcode.has("cc") ? carry : Scalar()};
}

} // namespace warplens::ptx
