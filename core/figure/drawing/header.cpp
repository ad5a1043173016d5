#include "core/figure/drawing/header.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/comparison.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/figure/model/selection.hpp"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr double chipHeight = 17;
constexpr double chipTextSize = 10;
constexpr double smallSize = 11;
constexpr double titleSize = 16;
constexpr std::size_t maxSubtitleLength = 240;

/// The longest start of `text` that fits, ending after a space or comma where there is one.
std::size_t fittingBytes(std::string_view text, const TextStyle& style, double width) {
    std::size_t fitting = 0;
    std::size_t lastBreak = 0;
    double used = 0;
    while (fitting < text.size()) {
        const std::size_t longer = fitting + firstCharacter(text.substr(fitting)).value_or(Character{}).bytes;
        used += textWidth(text.substr(fitting, longer - fitting), style.size, style.font);
        if (fitting > 0 && used > width + 1e-6) {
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
        header.area.height += std::round(1.45 * style.size);
        header.area.width = std::max(header.area.width, textWidth(line, style.size, style.font));
        header.lines.push_back({{0, header.area.height - std::round(0.4 * style.size)}, std::string(line), style});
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
        header.area.height += i % perRow == 0 ? chipHeight + 1 : 0;
        const Rect rect{static_cast<double>(i % perRow) * chipWidth, header.area.height - chipHeight, chipWidth - 1,
                        chipHeight};
        header.chips.push_back({rect, entries[i]});
        header.area.width = std::max(header.area.width, rect.right());
    }
}

void addLegend(Header& header, const View& view, const Legend& legend, double width) {
    addParagraph(header, legend.caption, {smallSize, coloursOf(view.theme).muted}, width);
    header.area.height += 2;
    addChips(header, legend.entries, width);
}

} // namespace

void Header::moveBy(Point travel) {
    for (Line& line : lines) {
        line.baseline = {line.baseline.x + travel.x, line.baseline.y + travel.y};
    }
    for (Chip& chip : chips) {
        chip.rect = chip.rect.movedBy(travel);
    }
    area = area.movedBy(travel);
}

double minHeaderWidthOf(const Figure& figure) {
    constexpr double maxTitleWidth = 640;
    // Names and mnemonics have no good place to break.
    const double unbroken =
        figure.subtitle.find(',') == std::string::npos ? textWidth(figure.subtitle, smallSize, Font::Mono) : 0;
    return std::min(maxTitleWidth, std::max(unbroken, textWidth(figure.title, titleSize, Font::Bold)));
}

Header layOutHeader(const Figure& figure, const View& view, const Legend& legend, double width) {
    const Colours& colours = coloursOf(view.theme);
    const TextStyle title{titleSize, colours.ink, Font::Bold};
    const TextStyle subtitle{smallSize, colours.softInk, Font::Mono};
    const TextStyle small{smallSize, colours.muted};

    Header header;
    width = std::max(width, minHeaderWidthOf(figure));
    addParagraph(header, figure.title, title, width);
    addParagraph(header, shortened(figure.subtitle, maxSubtitleLength), subtitle, width);
    header.area.height += legend.entries.empty() ? 2 : 10;
    addLegend(header, view, legend, width);
    header.area.height += figure.key.empty() ? 0 : 3;
    // Two figures side by side need the room for their cells.
    std::vector<std::string> key = view.comparison ? std::vector<std::string>() : figure.key;
    if (!view.focus.empty() && lastThread(figure) >= 0) {
        key.push_back("In focus: " + shortened(view.focus.description(), 80) + ".");
    }
    addParagraph(header, join(key, " "), small, width);
    if (view.comparison) {
        header.area.height += 6;
        addParagraph(header, view.comparison->summary(), {12, colours.accent, Font::Bold}, width);
        addParagraph(header,
                     view.comparison->hasDifferences() ? "Those keep their colour, with a dot if there is room." : "",
                     small, width);
    }
    if (view.evidence) {
        header.area.height += 10;
        addParagraph(header, summary(*view.evidence), {12, colours.of(*view.evidence), Font::Bold}, width);
        addParagraph(header, timingLine(figure, view), {12, colours.ink, Font::Bold}, width);
        if (!view.evidence->matches && view.evidence->timings.empty() && !view.evidence->ofTrace) {
            addParagraph(header, "Where it fits, a red cell shows the claim above the measurement.", small, width);
        }
    }
    return header;
}

Header layOutLegend(const View& view, const Legend& legend, double width) {
    Header header;
    header.area.height = -3; // The first line has room above its letters.
    addLegend(header, view, legend, width);
    return header;
}

void drawHeader(Surface& surface, const Header& header) {
    for (const Header::Line& line : header.lines) {
        surface.drawText(line.baseline, line.text, line.style);
    }
    for (const auto& [rect, entry] : header.chips) {
        surface.fillRect(rect, entry.colour);
        surface.drawText({rect.centre().x, baselineFor(rect.centre().y, chipTextSize)}, entry.label,
                         {chipTextSize, inkOn(entry.colour), Font::Regular, Align::Centre});
    }
}

} // namespace warplens
