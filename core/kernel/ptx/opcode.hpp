#pragma once

#include "core/kernel/ptx/numbers.hpp"

#include <string>

namespace warplens::ptx {

/// An opcode such as `cvt.rn.f16.f32`, split into its name, its modifiers, and the types among those. The text must
/// outlive this object.
class Opcode {
public:
    explicit Opcode(std::string_view text);

    [[nodiscard]] std::string_view text() const { return m_text; }
    [[nodiscard]] std::string_view name() const { return m_words.front(); }
    [[nodiscard]] bool has(std::string_view modifier) const;
    /// Finds the first modifier that is one of `choices`, and returns its index among them.
    [[nodiscard]] std::optional<std::size_t> choice(std::initializer_list<std::string_view> choices) const;
    [[nodiscard]] const std::vector<std::string_view>& words() const { return m_words; }

    [[nodiscard]] std::size_t typeCount() const { return m_types.size(); }
    /// One of the opcode's types, counted from 0. Throws Unsupported if it has too few.
    [[nodiscard]] Type type(std::size_t place = 0) const;
    [[nodiscard]] Space space() const;
    /// The rounding that a modifier such as `.rz` or `.rzi` asks for.
    [[nodiscard]] Rounding rounding() const;

private:
    std::string_view m_text;
    std::vector<std::string_view> m_words;
    std::vector<Type> m_types;
};

/// Thrown for an instruction that the simulator does not support. The code that catches it adds the instruction and its
/// line to the message.
struct Unsupported : std::exception {
    Unsupported() = default;
    explicit Unsupported(std::string why) : reason(std::move(why)) {}

    std::string reason; ///< Why it is not supported. It may be empty.
};

} // namespace warplens::ptx
