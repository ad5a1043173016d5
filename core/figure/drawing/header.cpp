#include "core/figure/drawing/header.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/comparison.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/figure/model/selection.hpp"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr double chipHeight = 15;
constexpr double chipTextSize = 10;
constexpr double smallSize = 11;
constexpr double titleSize = 13;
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

/// Sets pieces one after the other, and starts a new line for one that does not fit.
class HeaderWriter {
public:
    HeaderWriter(Theme theme, double width) : m_colours(coloursOf(theme)), m_width(std::max(width, 60.0)) {}

    [[nodiscard]] const Colours& colours() const { return m_colours; }
    [[nodiscard]] Header finish() { return std::move(m_header); }

    void write(std::string_view text, const TextStyle& style, double gap = 12) {
        while (!text.empty()) {
            makeRoom(textWidth(text, style.size, style.font), gap);
            const std::size_t bytes = fittingBytes(text, style, m_width - m_x);
            const std::string_view line = trimmed(text.substr(0, bytes));
            m_header.lines.push_back({{m_x, m_header.area.height - 6}, std::string(line), style});
            advance(textWidth(line, style.size, style.font));
            text.remove_prefix(bytes);
            m_x = text.empty() ? m_x : m_width;
        }
    }

    void writeNote(std::string_view text) { write(text, {smallSize, m_colours.muted}, 8); }

    /// On one line if there is room for that.
    void writeLegend(const Legend& legend) {
        double chipWidth = 18;
        for (const LegendEntry& entry : legend.entries) {
            chipWidth = std::max(chipWidth, std::ceil(textWidth(entry.label, chipTextSize, Font::Regular)) + 5);
        }
        const auto widthOf = [&](std::size_t chips) {
            return static_cast<double>(std::min(chips, legend.entries.size())) * chipWidth;
        };
        std::size_t perRow = 32;
        if (const double caption = textWidth(legend.caption, smallSize, Font::Regular);
            caption > 0 && m_x + 24 + caption + widthOf(perRow) > m_width) {
            m_x = m_width;
        }
        write(legend.caption, {smallSize, m_colours.muted}, 18);
        while (perRow > 1 && widthOf(perRow) > m_width) {
            perRow /= 2;
        }
        for (std::size_t i = 0; i < legend.entries.size(); ++i) {
            if (i % perRow == 0) {
                m_x = i > 0 || perRow < legend.entries.size() ? m_width : m_x;
                makeRoom(widthOf(perRow), 2);
            }
            m_header.chips.push_back(
                {{m_x, m_header.area.height - chipHeight - 2, chipWidth - 1, chipHeight}, legend.entries[i]});
            advance(chipWidth);
        }
    }

private:
    void makeRoom(double width, double gap) {
        m_x = std::ceil(m_x + gap);
        if (m_header.area.height == 0 || m_x + width > m_width) {
            m_x = 0;
            m_header.area.height += Header::lineHeight;
        }
    }

    void advance(double width) {
        m_x += width;
        m_header.area.width = std::max(m_header.area.width, m_x);
    }

    const Colours& m_colours;
    double m_width;
    double m_x = 0;
    Header m_header;
};

void writeVerdicts(HeaderWriter& writer, const Figure& figure, const View& view) {
    const Colours& colours = writer.colours();
    if (view.comparison) {
        writer.write(view.comparison->summary(), {12, colours.accent, Font::Bold});
        writer.writeNote(view.comparison->hasDifferences() ? "Those keep their colour." : "");
    }
    if (view.evidence) {
        writer.write(summary(*view.evidence), {12, colours.of(*view.evidence), Font::Bold});
        writer.write(timingLine(figure, view), {12, colours.ink, Font::Bold});
        if (!view.evidence->matches && view.evidence->timings.empty() && !view.evidence->ofTrace) {
            writer.writeNote("Where it fits, a red cell shows the claim above the measurement.");
        }
    }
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

Header layOutHeader(const Figure& figure, const View& view, const Legend& legend, HeaderParts parts, double width) {
    HeaderWriter writer(view.theme, width);
    if (parts.hasTitle) {
        writer.write(figure.title, {titleSize, writer.colours().ink, Font::Bold});
        writer.write(shortened(figure.subtitle, maxSubtitleLength), {smallSize, writer.colours().softInk, Font::Mono});
    }
    if (!parts.hasLegend) {
        return writer.finish();
    }
    writer.writeLegend(legend);
    // Two figures side by side need the room for their cells.
    for (const std::vector<std::string>* notes : {&figure.key, &legend.notes}) {
        for (const std::string& note : std::span(*notes).first(view.comparison ? 0 : notes->size())) {
            writer.writeNote(note);
        }
    }
    if (!view.focus.empty() && lastThread(figure) >= 0) {
        writer.writeNote("In focus: " + shortened(view.focus.description(), 80) + ".");
    }
    writeVerdicts(writer, figure, view);
    return writer.finish();
}

Header layOutLegend(const View& view, const Legend& legend, double width) {
    HeaderWriter writer(view.theme, width);
    writer.writeLegend(legend);
    return writer.finish();
}

Header layOutNote(const View& view, std::string_view text, double width) {
    HeaderWriter writer(view.theme, width);
    writer.writeNote(text);
    return writer.finish();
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
