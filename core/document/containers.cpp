#include "core/document/containers.hpp"

#include "core/base/png.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

constexpr std::string_view element = "warplens:document";

[[noreturn]] void refuseBarePicture() {
    throw InputError("this picture carries no source",
                     "only a PNG or SVG that warplens exported with its source (--source) can be opened");
}

/// A drawing program that saves the SVG again may have escaped the quotes.
std::string unescaped(std::string_view xml) {
    constexpr auto entities = std::to_array<std::pair<std::string_view, char>>({{"&quot;", '"'},
                                                                                {"&#34;", '"'},
                                                                                {"&apos;", '\''},
                                                                                {"&#39;", '\''},
                                                                                {"&amp;", '&'},
                                                                                {"&lt;", '<'},
                                                                                {"&gt;", '>'}});
    std::string text;
    while (!xml.empty()) {
        const auto* const entity =
            std::ranges::find_if(entities, [&](const auto& one) { return xml.starts_with(one.first); });
        text += entity != entities.end() ? entity->second : xml.front();
        xml.remove_prefix(entity != entities.end() ? entity->first.size() : 1);
    }
    return text;
}

Document documentInSvg(std::string_view svg) {
    const std::size_t open = svg.find('>', svg.find(fmt::format("<{}", element)));
    const std::size_t close = svg.find('<', open);
    if (close == std::string_view::npos) {
        refuseBarePicture();
    }
    return parseDocument(unescaped(svg.substr(open + 1, close - open - 1)));
}

} // namespace

void requireFileSize(std::size_t bytes) {
    if (bytes > maxFileBytes) {
        throw InputError(fmt::format("the file is past the limit of {} MiB, or {} MiB for plain source",
                                     maxFileBytes >> 20U, maxSourceBytes >> 20U));
    }
}

Opened openPng(std::string_view bytes) {
    const std::optional<std::string> json = textInPng(bytes, pngKeyword, maxFileBytes);
    if (!json) {
        refuseBarePicture();
    }
    return {parseDocument(*json), FileKind::Picture};
}

Opened openText(std::string text, std::string_view name) {
    const std::string_view start = trimmed(text);
    if (start.starts_with("<svg") || start.starts_with("<?xml") || lowercase(name).ends_with(".svg")) {
        return {documentInSvg(text), FileKind::Picture};
    }
    const bool isJsonObject = start.starts_with('{') && trimmed(start.substr(1)).starts_with('"');
    if (isJsonObject || lowercase(name).ends_with(".warplens")) {
        return {parseDocument(text), FileKind::Document};
    }
    requireSourceSize(text.size());
    return {{{std::move(text)}}};
}

void grantAccess(Opened& opened, const std::string& folder, bool isTrusted) {
    const FileAccess access{folder, opened.kind != FileKind::Source && !isTrusted};
    opened.document.recipe.plan.access = access;
    if (opened.document.pinned) {
        opened.document.pinned->plan.access = access;
    }
}

std::string svgMetadataOf(const Document& document) {
    std::string json;
    for (const char character : toJson(document, JsonStyle::Embedded)) {
        // These occur only in strings, where JSON has its own escapes.
        const bool isMarkup = character == '<' || character == '>' || character == '&';
        json += isMarkup ? fmt::format("\\u{:04x}", static_cast<int>(character)) : std::string(1, character);
    }
    return fmt::format(R"(<{0} xmlns:warplens="urn:warplens">{1}</{0}>)", element, json);
}

} // namespace warplens
