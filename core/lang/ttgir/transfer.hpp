#pragma once

#include "core/lang/value/value.hpp"

namespace warplens {

/// An operation of a Triton module that moves a tensor to other registers, or into or out of shared memory.
struct Transfer {
    enum class Kind : std::uint8_t { Conversion, Load, Store, AsyncCopy };

    struct End {
        std::string name;           ///< A value's name or a type, as a selection takes it.
        std::optional<Value> value; ///< A tensor that is loaded or stored knows its MemoryUse.
    };

    Kind kind = Kind::Conversion;
    std::string operation; ///< Such as "local_load".
    std::int32_t line = 0;
    End from;
    End to;
    Diagnostic whyNot; ///< The reason, if an end has no value.

    /// The end in registers, and the one in shared memory. These are for any kind but a conversion.
    [[nodiscard]] const End& tensor() const { return kind == Kind::Load ? to : from; }
    [[nodiscard]] const End& buffer() const { return kind == Kind::Load ? from : to; }
};

} // namespace warplens
