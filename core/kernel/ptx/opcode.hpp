#pragma once

#include "core/kernel/ptx/numbers.hpp"

#include <string>

namespace warplens::ptx {

/// `cvt.rn.f16.f32` as its name, its modifiers and the types among those. The text must outlive it.
class Opcode {
public:
    explicit Opcode(std::string_view text);

    [[nodiscard]] std::string_view text() const { return m_text; }
    [[nodiscard]] std::string_view name() const { return m_words.front(); }
    [[nodiscard]] bool has(std::string_view modifier) const;
    /// The place among `choices` of the first modifier that is one of them.
    [[nodiscard]] std::optional<std::size_t> choice(std::initializer_list<std::string_view> choices) const;
    [[nodiscard]] const std::vector<std::string_view>& words() const { return m_words; }

    [[nodiscard]] std::size_t typeCount() const { return m_types.size(); }
    /// Throws Unsupported if there are fewer.
    [[nodiscard]] Type type(std::size_t place = 0) const;
    [[nodiscard]] Space space() const;
    /// From `.rz`, `.rzi` and the like.
    [[nodiscard]] Rounding rounding() const;

private:
    std::string_view m_text;
    std::vector<std::string_view> m_words;
    std::vector<Type> m_types;
};

/// Thrown for an instruction that the interpreter does not have. Whoever knows the instruction and its line names them.
struct Unsupported : std::exception {
    Unsupported() = default;
    explicit Unsupported(std::string why) : reason(std::move(why)) {}

    std::string reason; ///< May be empty.
};

} // namespace warplens::ptx
