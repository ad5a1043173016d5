#pragma once

#include "core/figure/model/view.hpp"
#include "core/views/common/recipe.hpp"

#include <string>
#include <string_view>

namespace warplens {

/// `docs/documents.md` describes the format. A change that older releases would misread raises this.
inline constexpr int documentVersion = 1;

/// What a `.warplens` file holds. A measurement is never part of it: only a GPU may say that a figure is right.
struct Document {
    Recipe recipe;
    ColourBy colourBy = ColourBy::Auto;
    Palette palette = Palette::ColourBlindSafe;
    Focus focus;
    Selection selection;
    std::optional<Viewpoint> viewpoint;
    std::optional<Recipe> pinned;
    /// What another program or a later release put into the file, as a JSON object, or empty. Saving puts it back.
    std::string unknownMembers;

    bool operator==(const Document&) const = default;
};

enum class JsonStyle : std::uint8_t {
    Readable,
    Embedded, ///< One line of ASCII.
};

[[nodiscard]] std::string toJson(const Document& document, JsonStyle style = JsonStyle::Readable);

/// Throws InputError for anything but a document of this version or an earlier one.
[[nodiscard]] Document parseDocument(std::string_view json);

/// Throws InputError if `json` is a document of a later version, which saving over it would lose.
void requireNotNewer(std::string_view json);

} // namespace warplens
