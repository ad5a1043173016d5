#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace warplens {

/// The place of `name` among `names`, in any case. Throws InputError, which lists them, if it is not `what`.
[[nodiscard]] std::size_t indexOfName(std::string_view name, std::span<const std::string_view> names,
                                      std::string_view what);

/// An enumeration's words, which flags, documents and menus share.
template <class Enum, std::size_t Count>
struct Names {
    std::string_view what; ///< "a palette".
    std::array<std::string_view, Count> words;

    [[nodiscard]] constexpr std::string_view operator[](Enum value) const {
        return words[static_cast<std::size_t>(value)];
    }
    [[nodiscard]] Enum parse(std::string_view name) const { return static_cast<Enum>(indexOfName(name, words, what)); }
};

} // namespace warplens
