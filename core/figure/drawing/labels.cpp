#include "core/figure/drawing/labels.hpp"

#include "core/figure/drawing/outlines.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace warplens {
namespace {

constexpr double linePitchEms = 1.05;

/// A letter and a number, such as "T31". A frame has thousands, which is too many to format in general.
class Tag {
public:
    Tag(char letter, std::int64_t number)
        : m_text{letter}, m_size(std::to_chars(m_text.begin() + 1, m_text.end(), number).ptr - m_text.begin()) {}

    [[nodiscard]] std::string_view text() const { return {m_text.data(), m_size}; }

private:
    std::array<char, 24> m_text;
    std::size_t m_size;
};

class CellLabels {
public:
    CellLabels(Surface& surface, const Scene& scene, const Sampler& sampler)
        : m_surface(surface), m_scene(scene), m_sampler(sampler), m_index(sampler.sampling().grid),
          m_grid(scene.figure.grids[m_index]), m_style(scene.arrangement.looks[m_index].labels), m_size(m_style.size),
          m_inks(sampler.colouring().inks()) {}

    void draw(const Raster& raster) {
        auto swatch = raster.swatches.begin();
        const auto [rows, cols] = m_style.span;
        const bool hasSpans = rows > 1 || cols > 1;
        const Size span{static_cast<double>(cols), static_cast<double>(rows)};
        if (!hasSpans) {
            m_scene.forEachVisibleCell(m_index, [&](Cell cell, const Rect& rect) { draw(cell, rect, *swatch++); });
            return;
        }
        // The raster may be coarser than the cells, and may end before the middle of a span.
        const auto sampleAt = [](double at, double start, double length, std::int64_t samples) {
            return std::clamp<std::int64_t>(
                static_cast<std::int64_t>((at - start) / length * static_cast<double>(samples)), 0, samples - 1);
        };
        const CellWindow window = m_scene.visibleCells(m_index);
        for (std::int64_t row = window.first.row / rows * rows; row < window.end.row; row += rows) {
            for (std::int64_t col = window.first.col / cols * cols; col < window.end.col; col += cols) {
                const Cell cell = flipped(m_grid, {row, col});
                const Rect first = rectOf(m_scene.figure, m_scene.arrangement, CellRef{m_index, cell});
                const Rect rect{first.x, first.y, first.width * span.width, first.height * span.height};
                const std::int64_t x = sampleAt(rect.centre().x, raster.area.x, raster.area.width, raster.width);
                const std::int64_t y = sampleAt(rect.centre().y, raster.area.y, raster.area.height, raster.height);
                draw(cell, rect, raster.swatches[y * raster.width + x]);
            }
        }
    }

private:
    void write(double x, double y, std::string_view text, Rgb ink, Font font, Align align = Align::Centre) {
        m_surface.drawText({x, baselineFor(y, m_size)}, text, {m_size, ink, font, align});
    }

    void drawLines(Cell cell, std::span<const Owner> owners, const Rect& rect) {
        const bool hasFootnote = m_style.footnote != Footnote::None;
        const double pitch = rect.height / static_cast<double>(owners.size());
        double y = rect.y + pitch / 2 - (hasFootnote ? linePitchEms / 2 * m_size : 0);
        for (const Owner& owner : owners) {
            const Rgb ink = m_inks[m_sampler.ofOwner(cell, owner)];
            const Tag thread('T', owner.thread);
            if (m_style.form == LabelForm::ThreadLines) {
                write(rect.centre().x, y, thread.text(), ink, Font::Regular);
            } else {
                const Tag value('V', owner.value);
                const double x = rect.centre().x + (emsOf(thread.text()) - emsOf(value.text())) / 2 * m_size;
                write(x - wordGapEms / 2 * m_size, y, thread.text(), ink, m_threadFont, Align::Right);
                write(x + wordGapEms / 2 * m_size, y, value.text(), ink, Font::Regular, Align::Left);
            }
            if (hasFootnote) {
                write(rect.centre().x, y + linePitchEms * m_size,
                      footnoteOf(m_grid, m_style.footnote, cell, owner.value), ink, Font::Regular);
            }
            y += pitch;
        }
    }

    void drawStacked(Cell cell, Owner owner, Point centre, Rgb ink) {
        const bool hasFootnote = m_style.footnote != Footnote::None;
        const double pitch = linePitchEms * m_size;
        const double top = centre.y - (hasFootnote ? pitch : pitch / 2);
        write(centre.x, top, Tag('T', owner.thread).text(), ink, m_threadFont);
        write(centre.x, top + pitch, Tag('V', owner.value).text(), ink, Font::Regular);
        if (hasFootnote) {
            write(centre.x, top + 2 * pitch, footnoteOf(m_grid, m_style.footnote, cell, owner.value), ink,
                  Font::Regular);
        }
    }

    /// A text that is too long is set smaller while that is legible, and then cut short.
    void drawFitted(std::string text, const Rect& rect, Rgb ink) {
        const double room = labelFill * rect.width;
        const double size = std::max(m_scene.arrangement.minTextSize,
                                     std::min(m_size, room / std::max(0.1, textWidth(text, 1, Font::Regular))));
        text = fittedText(std::move(text), size, Font::Regular, rect.width);
        const auto [x, y] = rect.centre();
        if (!text.empty()) {
            m_surface.drawText({x, baselineFor(y, size)}, text, {size, ink, Font::Regular, Align::Centre});
        }
    }

    void draw(Cell cell, const Rect& rect, Swatch swatch) {
        const Rgb ink = m_inks[swatch];
        const auto [x, y] = rect.centre();
        if (m_grid.labelling && m_grid.offsets() != nullptr) {
            drawFitted(m_grid.labelling->textOf(cell), rect, ink);
            return;
        }
        if (const OffsetTable* const table = m_grid.offsets()) {
            write(x, y,
                  m_style.form == LabelForm::Offset
                      ? table->labelOf(cell)
                      : std::to_string(table->offsetOf(cell) / (m_style.span.rows * m_style.span.cols) & 7),
                  ink, Font::Regular);
            return;
        }
        const std::span<const Owner> owners = m_grid.ownership()->ownersOf(cell);
        if (m_grid.labelling) {
            drawFitted(m_grid.labelling->textOf(cell), rect, owners.empty() ? m_scene.colours().muted : ink);
        } else if (owners.empty()) {
            return;
        } else if (m_style.form == LabelForm::Stacked) {
            drawStacked(cell, owners.front(), {x, y}, ink);
        } else if (m_style.form == LabelForm::Lanes) {
            drawFitted(threadsText(owners), rect, ink);
        } else if (m_style.form != LabelForm::Threads) {
            drawLines(cell, owners, rect);
        } else if (owners.size() > 1) {
            write(x, y, 'T' + threadsText(owners), ink, Font::Regular);
        } else {
            write(x, y, Tag('T', owners.front().thread).text(), ink, Font::Regular);
        }
    }

    Surface& m_surface;
    const Scene& m_scene;
    const Sampler& m_sampler;
    std::size_t m_index;
    const Grid& m_grid;
    const LabelStyle& m_style;
    double m_size;
    SwatchColours m_inks;
    /// Bold letters would run together in the smallest cells.
    Font m_threadFont = m_style.largest >= 1.15 * m_scene.arrangement.minTextSize ? Font::Bold : Font::Regular;
};

std::vector<std::int64_t> edgesWithin(std::span<const Cut> cuts, std::int64_t first, std::int64_t end) {
    std::vector<std::int64_t> edges{first};
    std::ranges::transform(cutsWithin(cuts, first, end), std::back_inserter(edges), &Cut::at);
    edges.push_back(end);
    return edges;
}

void drawBlockLabel(Surface& surface, const Grid& grid, const BlockLabelStyle& style, std::span<const Owner> owners,
                    Point centre, Rgb ink) {
    const std::string warps = threadsText(owners, grid.lanesPerWarp());
    const auto write = [&](double lower, const std::string& text, double size, Font font) {
        surface.drawText({centre.x, baselineFor(centre.y + lower * style.size, size)}, text,
                         {size, ink, font, Align::Centre});
    };
    if (const std::size_t comma = warps.find(','); style.isStacked && comma != std::string::npos) {
        write(-0.62, warps.substr(0, comma), style.size, Font::Regular);
        write(0.62, warps.substr(comma + 1), style.size, Font::Regular);
        return;
    }
    write(style.repeatSize > 0 ? -0.55 : 0, style.hasLetter ? 'W' + warps : warps, style.size,
          style.hasLetter ? Font::Bold : Font::Regular);
    if (style.repeatSize > 0) {
        write(0.6, repeatOf(grid, owners.front()), style.repeatSize, Font::Regular);
    }
}

} // namespace

void drawLabels(Surface& surface, const Scene& scene, const Sampler& sampler, const Raster& raster) {
    if (scene.arrangement.looks[sampler.sampling().grid].labels.form != LabelForm::None) {
        CellLabels(surface, scene, sampler).draw(raster);
    }
}

// No cut runs through a block, so one cell speaks for it.
void drawBlockLabels(Surface& surface, const Scene& scene, std::size_t index) {
    const Grid& grid = scene.figure.grids[index];
    const BlockLabelStyle& style = scene.arrangement.looks[index].blockLabels;
    const CellWindow window = scene.visibleCells(index);
    if (style.size == 0 || window.empty()) {
        return;
    }
    const auto rows =
        edgesWithin(grid.isTransposed ? grid.blocks.cols : grid.blocks.rows, window.first.row, window.end.row);
    const auto cols =
        edgesWithin(grid.isTransposed ? grid.blocks.rows : grid.blocks.cols, window.first.col, window.end.col);
    const Sampler sampler(scene.figure, scene.view, {index, scene.arrangement.colourBy});
    const SwatchColours inks = sampler.colouring().inks();
    const Rect clearOfRulers =
        scene.visible.movedBy({rowRulerWidth(grid) + chrome::rulerGap, chrome::rulerHeight + 2}).within(scene.visible);
    const double height = (style.isStacked || style.repeatSize > 0 ? 2.2 : 1.2) * style.size;
    for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
        for (std::size_t j = 0; j + 1 < cols.size(); ++j) {
            const Cell cell = flipped(grid, {(rows[i] + rows[i + 1]) / 2, (cols[j] + cols[j + 1]) / 2});
            const Region block{index, flipped(grid, {rows[i], cols[j]}),
                               flipped(grid, {rows[i + 1] - 1, cols[j + 1] - 1})};
            const Rect rect = rectOf(scene.figure, scene.arrangement, block).within(clearOfRulers);
            const std::span<const Owner> owners = grid.ownership()->ownersOf(cell);
            if (owners.empty() || rect.width < style.widthEms * style.size || rect.height < height) {
                continue;
            }
            // One selected cell does not colour its block.
            Swatch brightest = swatches::dimmed;
            for (const Owner& owner : owners) {
                const Swatch swatch = sampler.ofOwner(cell, owner);
                brightest = swatch == swatches::selected ? brightest : std::min(brightest, swatch);
            }
            drawBlockLabel(surface, grid, style, owners, rect.centre(), inks[brightest]);
        }
    }
}

} // namespace warplens
