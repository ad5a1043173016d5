#include "core/figure/drawing/labels.hpp"

#include "core/figure/drawing/outlines.hpp"
#include "core/figure/model/registers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace warplens {
namespace {

constexpr double maxSize = 20;
constexpr double wordGapEm = 0.22;

double emsOf(std::string_view text) {
    return textWidth(text, 1, Font::Bold);
}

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
        : m_surface(surface), m_scene(scene), m_sampler(sampler), m_grid(scene.figure.grids[sampler.sampling().grid]) {
        if (const std::optional<Labelling>& labelling = m_grid.labelling) {
            const double widest = emsOf(labelling->widest);
            offer(Form::Text, 1.08 * widest, 2.3);
            offer(Form::Text, 0.9 * widest, 1.2);
        } else if (m_grid.offsets() != nullptr) {
            // Sized for the widest label in the whole figure, so that the grids agree.
            double widest = 0;
            for (const Grid& other : scene.figure.grids) {
                widest = std::max(widest, emsOf(other.offsets()->widestLabel()));
            }
            offer(Form::Offset, 1.1 * widest, 2.6);
            offer(Form::Offset, widest, 1.7);
        } else if (m_grid.isFootprint) {
            const std::int64_t others = m_grid.ownership()->maxOwners() - 1;
            offer(Form::Lane, emsOf(others > 0 ? fmt::format("31+{}", others) : "31"), 1.7);
            offer(Form::Lane, emsOf("31"), 1.1);
        } else if (scene.arrangement.detail >= Detail::Lanes) {
            chooseOwnerForm();
        }
    }

    [[nodiscard]] bool areLegible() const { return m_form != Form::None; }

    void draw(const Raster& raster) {
        m_inks = m_sampler.colouring().inks();
        auto swatch = raster.swatches.begin();
        m_scene.forEachVisibleCell(m_sampler.sampling().grid,
                                   [&](Cell cell, const Rect& rect) { draw(cell, rect, m_inks[*swatch++]); });
    }

private:
    enum class Form : std::uint8_t {
        None,
        Text,
        Offset,
        Lines,   ///< "T3 V1" for each owner, one under the other.
        Stacked, ///< "T3" above "V1".
        Thread,  ///< "T3" of the first owner, and how many more there are.
        Lane,    ///< The same without the letter.
    };

    void offer(Form form, double widthEms, double heightEms, bool hasFootnote = false) {
        const Size cell = m_scene.arrangement.cell;
        const double size = std::min({maxSize, 0.88 * cell.width / widthEms, cell.height / heightEms});
        if (m_form == Form::None && m_scene.isLegible(size)) {
            m_form = form;
            m_size = size;
            m_hasFootnote = hasFootnote;
        }
    }

    void chooseOwnerForm() {
        std::int64_t values = 1;
        for (const Grid& other : m_scene.figure.grids) {
            values = std::max(values, other.ownership() != nullptr ? other.ownership()->valuesPerThread() : 1);
        }
        const double threadEms = emsOf(Tag('T', lastThread(m_scene.figure)).text());
        const double valueEms = emsOf(Tag('V', values - 1).text());
        const auto owners = static_cast<double>(m_grid.ownership()->maxOwners());
        const bool stacks = owners <= 1 && m_scene.arrangement.cell.width == m_scene.arrangement.cell.height;
        const double widthEms = stacks ? std::max(threadEms, valueEms) : threadEms + wordGapEm + valueEms;
        if (m_scene.arrangement.detail == Detail::Registers) {
            const std::string widest = footnote({m_grid.extent.rows - 1, m_grid.extent.cols - 1},
                                                static_cast<std::int32_t>(m_grid.ownership()->valuesPerThread() - 1));
            if (!widest.empty()) {
                offer(stacks ? Form::Stacked : Form::Lines, std::max(widthEms, emsOf(widest)),
                      stacks ? 4 : std::max(3.0, 2.35 * owners), true);
            }
        }
        offer(stacks ? Form::Stacked : Form::Lines, widthEms, stacks ? 2.7 : std::max(2.2, 1.3 * owners));
        offer(Form::Thread, threadEms + (owners > 1 ? emsOf(fmt::format("+{}", owners - 1)) : 0), 1.4);
    }

    [[nodiscard]] std::string footnote(Cell cell, std::int32_t value) const {
        if (m_scene.arrangement.colourBy == ColourBy::Offset) {
            return std::string(Tag('#', m_grid.extent.indexOf(cell)).text());
        }
        return m_grid.type ? registerLabel(m_grid, *m_grid.type, value) : std::string();
    }

    void write(double x, double y, std::string_view text, Rgb ink, Font font, Align align = Align::Centre) {
        m_surface.drawText({x, baselineFor(y, m_size)}, text, {m_size, ink, font, align});
    }

    void drawLines(Cell cell, std::span<const Owner> owners, const Rect& rect) {
        const double pitch = rect.height / static_cast<double>(owners.size());
        double y = rect.y + pitch / 2 - (m_hasFootnote ? 0.55 * m_size : 0);
        for (const Owner& owner : owners) {
            const Rgb ink = m_inks[m_sampler.ofOwner(cell, owner)];
            const Tag thread('T', owner.thread);
            const Tag value('V', owner.value);
            const double x = rect.centre().x + (emsOf(thread.text()) - emsOf(value.text())) / 2 * m_size;
            write(x - wordGapEm / 2 * m_size, y, thread.text(), ink, Font::Bold, Align::Right);
            write(x + wordGapEm / 2 * m_size, y, value.text(), ink, Font::Regular, Align::Left);
            if (m_hasFootnote) {
                write(rect.centre().x, y + 1.1 * m_size, footnote(cell, owner.value), ink, Font::Regular);
            }
            y += pitch;
        }
    }

    void drawText(const std::string& text, const Rect& rect, Rgb ink) {
        const double size = std::min(m_size, 0.94 * rect.width / textWidth(text, 1, Font::Regular));
        const auto [x, y] = rect.centre();
        if (!text.empty()) {
            m_surface.drawText({x, baselineFor(y, size)}, text, {size, ink, Font::Regular, Align::Centre});
        }
    }

    void draw(Cell cell, const Rect& rect, Rgb ink) {
        const auto [x, y] = rect.centre();
        if (m_grid.labelling) {
            const bool isOwned = !m_grid.ownership()->ownersOf(cell).empty();
            drawText(m_grid.labelling->textOf(cell), rect, isOwned ? ink : m_scene.colours().muted);
            return;
        }
        if (m_form == Form::Offset) {
            write(x, y, m_grid.offsets()->labelOf(cell), ink, Font::Regular);
            return;
        }
        const std::span<const Owner> owners = m_grid.ownership()->ownersOf(cell);
        if (owners.empty()) {
            return;
        }
        const Tag thread('T', owners.front().thread);
        if (m_form == Form::Lane) {
            const std::string all = fmt::format("{}+{}", owners.front().thread, owners.size() - 1);
            write(x, y, owners.size() > 1 && emsOf(all) * m_size <= rect.width ? all : thread.text().substr(1), ink,
                  Font::Regular);
        } else if (m_form == Form::Lines) {
            drawLines(cell, owners, rect);
        } else if (m_form == Form::Stacked) {
            const double top = y - (m_hasFootnote ? 1.12 : 0.56) * m_size;
            write(x, top, thread.text(), ink, Font::Bold);
            write(x, top + 1.12 * m_size, Tag('V', owners.front().value).text(), ink, Font::Regular);
            if (m_hasFootnote) {
                write(x, top + 2.24 * m_size, footnote(cell, owners.front().value), ink, Font::Regular);
            }
        } else if (owners.size() > 1) {
            write(x, y, fmt::format("{}+{}", thread.text(), owners.size() - 1), ink, Font::Regular);
        } else {
            write(x, y, thread.text(), ink, Font::Regular);
        }
    }

    Surface& m_surface;
    const Scene& m_scene;
    const Sampler& m_sampler;
    const Grid& m_grid;
    SwatchColours m_inks{};
    Form m_form = Form::None;
    double m_size = 0;
    bool m_hasFootnote = false; ///< The register or the offset, under each owner.
};

/// "W2", "W0,2", "W0–3", or "W0,2…" for more with gaps between them.
std::string warpsOf(const Ownership& ownership, std::span<const Owner> owners) {
    const std::int32_t first = ownership.warpOf(owners.front().thread);
    const std::int32_t last = ownership.warpOf(owners.back().thread);
    std::int32_t second = last;
    std::int32_t count = 1;
    for (std::size_t i = 1; i < owners.size(); ++i) {
        if (const std::int32_t warp = ownership.warpOf(owners[i].thread);
            warp != ownership.warpOf(owners[i - 1].thread)) {
            second = ++count == 2 ? warp : second;
        }
    }
    std::string text(Tag('W', first).text());
    if (count > 2 && count == last - first + 1) {
        return text.append("–").append(std::to_string(last));
    }
    return count == 1 ? text : text.append(Tag(',', second).text()).append(count > 2 ? "…" : "");
}

/// "(1,3)": the value's second and third modes.
std::string repeatOf(const Grid& grid, Owner owner) {
    const std::int64_t repeat = grid.blocks.atoms.repeatOf(owner);
    std::string text(Tag('(', repeat % grid.valueModes[1].extent).text());
    return text.append(Tag(',', repeat / grid.valueModes[1].extent).text()) + ')';
}

std::vector<std::int64_t> edgesWithin(std::span<const Cut> cuts, std::int64_t first, std::int64_t end) {
    std::vector<std::int64_t> edges{first};
    std::ranges::transform(cutsWithin(cuts, first, end), std::back_inserter(edges), &Cut::at);
    edges.push_back(end);
    return edges;
}

/// The sizes of a block's two lines; 0 for one that would not be legible.
struct BlockType {
    double warpEms = 0;
    double warps = 0;
    double repeat = 0;
};

BlockType blockTypeOf(const Scene& scene, std::size_t index) {
    const Grid& grid = scene.figure.grids[index];
    const Ownership& ownership = *grid.ownership();
    const Size block = blockSize(scene, index, Border::Warp);
    const std::int32_t lastWarp = ownership.warpOf(ownership.threads().back());
    BlockType type{emsOf(Tag('W', lastWarp).text())};
    type.warpEms += ownership.maxOwners() > 1 ? emsOf(Tag(',', lastWarp).text()) : 0;
    type.warpEms += ownership.maxOwners() > 2 ? 0.8 : 0;
    const auto ifLegible = [&](double size) { return scene.isLegible(size) ? size : 0; };
    type.warps = ifLegible(std::min({14.0, 0.68 * block.width / type.warpEms, block.height / 1.7}));
    if (scene.arrangement.detail == Detail::Atoms && grid.blocks.atoms.values > 0 && block.height >= 2.5 * type.warps) {
        const Owner last{0, static_cast<std::int32_t>(ownership.valuesPerThread() - 1)};
        type.repeat = ifLegible(0.85 * std::min(type.warps, block.width / emsOf(repeatOf(grid, last))));
    }
    return type;
}

/// No cut runs through a block, so one cell speaks for it.
void drawBlockLabels(Surface& surface, const Scene& scene, const Sampler& sampler) {
    const std::size_t index = sampler.sampling().grid;
    const Grid& grid = scene.figure.grids[index];
    const BlockType type = blockTypeOf(scene, index);
    if (type.warps == 0) {
        return;
    }
    const CellWindow window = scene.visibleCells(index);
    const auto rows =
        edgesWithin(grid.isTransposed ? grid.blocks.cols : grid.blocks.rows, window.first.row, window.end.row);
    const auto cols =
        edgesWithin(grid.isTransposed ? grid.blocks.rows : grid.blocks.cols, window.first.col, window.end.col);
    const SwatchColours inks = sampler.colouring().inks();
    const Rect clearOfRulers =
        scene.visible.movedBy({rowRulerWidth(grid) + 11, chrome::rulerHeight + 2}).within(scene.visible);
    const double raised = type.repeat > 0 ? 0.55 * type.warps : 0;
    for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
        for (std::size_t j = 0; j + 1 < cols.size(); ++j) {
            const Cell cell = flipped(grid, {(rows[i] + rows[i + 1]) / 2, (cols[j] + cols[j + 1]) / 2});
            const Region block{index, flipped(grid, {rows[i], cols[j]}),
                               flipped(grid, {rows[i + 1] - 1, cols[j + 1] - 1})};
            const Rect rect = rectOf(scene.figure, scene.arrangement, block).within(clearOfRulers);
            const std::span<const Owner> owners = grid.ownership()->ownersOf(cell);
            if (owners.empty() || rect.width < type.warpEms * type.warps ||
                rect.height < 1.2 * type.warps + 2 * raised) {
                continue;
            }
            Swatch brightest = sampler.ofOwner(cell, owners.front());
            for (const Owner& owner : owners.subspan(1)) {
                brightest = std::min(brightest, sampler.ofOwner(cell, owner));
            }
            const auto [x, y] = rect.centre();
            surface.drawText({x, baselineFor(y - raised, type.warps)}, warpsOf(*grid.ownership(), owners),
                             {type.warps, inks[brightest], Font::Bold, Align::Centre});
            if (type.repeat > 0) {
                surface.drawText({x, baselineFor(y + 0.6 * type.warps, type.repeat)}, repeatOf(grid, owners.front()),
                                 {type.repeat, inks[brightest], Font::Regular, Align::Centre});
            }
        }
    }
}

} // namespace

void drawLabels(Surface& surface, const Scene& scene, const Sampler& sampler, const Raster& raster) {
    if (CellLabels labels(surface, scene, sampler); labels.areLegible()) {
        labels.draw(raster);
    } else if (scene.arrangement.detail < Detail::Lanes && !scene.figure.grids[sampler.sampling().grid].isFootprint) {
        drawBlockLabels(surface, scene, sampler);
    }
}

} // namespace warplens
