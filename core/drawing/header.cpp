#include "core/drawing/header.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr double chipHeight = 17;
constexpr double chipTextSize = 10;
constexpr std::size_t longestSubtitle = 240;

/// The longest start of `text` that fits, ending after a space or comma where there is one.
std::size_t fittingBytes(std::string_view text, const TextStyle& style, double width) {
    std::size_t fitting = 0;
    std::size_t lastBreak = 0;
    while (fitting < text.size()) {
        const std::size_t longer = fitting + firstCharacter(text.substr(fitting)).value_or(Character{}).bytes;
        if (fitting > 0 && textWidth(text.substr(0, longer), style.size, style.font) > width) {
            return lastBreak > 0 ? lastBreak : fitting;
        }
        fitting = longer;
        lastBreak = text[fitting - 1] == ' ' || text[fitting - 1] == ',' ? fitting : lastBreak;
    }
    return fitting;
}

void addParagraph(Header& header, std::string_view text, const TextStyle& style, double width) {
    while (!text.empty()) {
        const std::size_t bytes = fittingBytes(text, style, width);
        const std::string_view line = trimmed(text.substr(0, bytes));
        header.size.height += std::round(1.45 * style.size);
        header.size.width = std::max(header.size.width, textWidth(line, style.size, style.font));
        header.lines.push_back({{0, header.size.height - std::round(0.4 * style.size)}, std::string(line), style});
        text.remove_prefix(bytes);
    }
}

void addChips(Header& header, const std::vector<LegendEntry>& entries, double width) {
    double chipWidth = 22;
    for (const LegendEntry& entry : entries) {
        chipWidth = std::max(chipWidth, std::ceil(textWidth(entry.label, chipTextSize, Font::Regular)) + 9);
    }
    std::size_t perRow = 32;
    while (perRow > 4 && static_cast<double>(std::min(perRow, entries.size())) * chipWidth > width) {
        perRow /= 2;
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
        header.size.height += i % perRow == 0 ? chipHeight + 1 : 0;
        const Rect rect{static_cast<double>(i % perRow) * chipWidth, header.size.height - chipHeight, chipWidth - 1,
                        chipHeight};
        header.chips.push_back({rect, entries[i]});
        header.size.width = std::max(header.size.width, rect.right());
    }
}

} // namespace

Header layOutHeader(const Figure& figure, const View& view, ColourBy colourBy, double width) {
    constexpr TextStyle title{16, colours::ink, Font::Bold};
    constexpr TextStyle subtitle{11, colours::softInk, Font::Mono};
    constexpr TextStyle small{11, colours::muted};
    constexpr double widestTitle = 640;

    Header header;
    // Names and mnemonics have no good place to break, so they widen the header.
    const double unbroken =
        figure.subtitle.find(',') == std::string::npos ? textWidth(figure.subtitle, subtitle.size, subtitle.font) : 0;
    width = std::max(width, std::min(widestTitle, std::max(unbroken, textWidth(figure.title, title.size, title.font))));
    addParagraph(header, figure.title, title, width);
    addParagraph(header, shortened(figure.subtitle, longestSubtitle), subtitle, width);
    header.size.height += 10;
    const Legend legend = legendOf(figure, colourBy);
    addParagraph(header, legend.caption, small, width);
    header.size.height += 2;
    addChips(header, legend.entries, width);
    header.size.height += figure.key.empty() ? 0 : 3;
    for (const std::string& sentence : figure.key) {
        addParagraph(header, sentence, small, width);
    }
    if (view.evidence) {
        header.size.height += 10;
        addParagraph(header, summary(*view.evidence), {12, colourOf(*view.evidence), Font::Bold}, width);
        if (!view.evidence->matches) {
            addParagraph(header, "Where it fits, a red cell shows the claim above the measurement.", small, width);
        }
    }
    return header;
}

void drawHeader(Surface& surface, const Header& header, Point origin) {
    for (const Header::Line& line : header.lines) {
        surface.drawText({origin.x + line.baseline.x, origin.y + line.baseline.y}, line.text, line.style);
    }
    for (const auto& [rect, entry] : header.chips) {
        const Rect placed{origin.x + rect.x, origin.y + rect.y, rect.width, rect.height};
        surface.fillRect(placed, entry.colour);
        surface.drawText({placed.centre().x, baselineFor(placed.centre().y, chipTextSize)}, entry.label,
                         {chipTextSize, colours::ink, Font::Regular, Align::Centre});
    }
}

} // namespace warplens
