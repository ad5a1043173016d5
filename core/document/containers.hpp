#pragma once

// The files that a document can come from: its own, a picture that carries it, or plain source.

#include "core/document/document.hpp"

#include <string>
#include <string_view>

namespace warplens {

/// For a document or a picture. Plain source has a lower limit.
inline constexpr std::size_t maxFileBytes = std::size_t{64} << 20;

void requireFileSize(std::size_t bytes);

inline constexpr std::string_view pngKeyword = "warplens";

enum class FileKind : std::uint8_t { Source, Document, Picture };

struct Opened {
    Document document;
    FileKind kind = FileKind::Source;
    bool isPinnedForeign = false; ///< The pinned figure was put there from another file.
};

// These throw InputError.
[[nodiscard]] Opened openPng(std::string_view bytes);
/// Tells the kind of file from its contents, and from the ending of `name` where the contents leave doubt.
[[nodiscard]] Opened openText(std::string text, std::string_view name = {});

/// Says what `opened` may read, having come from a file in `folder`, or from none if that is empty. Plain source is the
/// user's own, and all else is confined unless `isTrusted`.
void grantAccess(Opened& opened, const std::string& folder, bool isTrusted);

/// The element that carries a document in an SVG.
[[nodiscard]] std::string svgMetadataOf(const Document& document);

} // namespace warplens
