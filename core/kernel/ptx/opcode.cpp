#include "core/kernel/ptx/opcode.hpp"

#include "core/base/text.hpp"

#include <algorithm>

namespace warplens::ptx {

Opcode::Opcode(std::string_view text) : m_text(text), m_words(split(text, ".")) {
    for (const std::string_view word : m_words) {
        if (const std::optional<Type> type = typeNamed(word)) {
            m_types.push_back(*type);
        }
    }
    m_words.resize(std::max<std::size_t>(1, m_words.size()));
}

bool Opcode::has(std::string_view modifier) const {
    return std::find(m_words.begin() + 1, m_words.end(), modifier) != m_words.end();
}

std::optional<std::size_t> Opcode::choice(std::initializer_list<std::string_view> choices) const {
    for (const std::string_view word : std::span(m_words).subspan(1)) {
        if (const auto* const found = std::ranges::find(choices, word); found != choices.end()) {
            return found - choices.begin();
        }
    }
    return std::nullopt;
}

Type Opcode::type(std::size_t place) const {
    if (place >= m_types.size()) {
        throw Unsupported();
    }
    return m_types[place];
}

Space Opcode::space() const {
    constexpr std::array spaces{Space::Global, Space::Constant,  Space::Shared,    Space::Shared,   Space::Shared,
                                Space::Local,  Space::Parameter, Space::Parameter, Space::Parameter};
    const std::optional<std::size_t> place = choice({"global", "const", "shared", "shared::cta", "shared::cluster",
                                                     "local", "param", "param::entry", "param::func"});
    return place ? spaces[*place] : Space::Generic;
}

Rounding Opcode::rounding() const {
    return static_cast<Rounding>(choice({"rn", "rni", "rz", "rzi", "rm", "rmi", "rp", "rpi", "rna"}).value_or(0) / 2);
}

} // namespace warplens::ptx
