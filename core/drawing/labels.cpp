#include "core/drawing/labels.hpp"

#include "core/drawing/cells.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr double largestSize = 20;
constexpr double wordGapEm = 0.22;

double emsOf(const std::string& text) {
    return textWidth(text, 1, Font::Bold);
}

} // namespace

CellLabels::CellLabels(const Scene& scene, const Grid& grid) : m_grid(grid) {
    const Size cell = scene.arrangement.cell;
    const auto offer = [&](Form form, double widthEms, double heightEms) {
        const double size = std::min({largestSize, 0.88 * cell.width / widthEms, cell.height / heightEms});
        if (m_form == Form::None && size * scene.pixelsPerUnit >= smallestLegiblePx) {
            m_form = form;
            m_size = size;
        }
    };
    if (grid.offsets() != nullptr) {
        // Sized for the widest label in the whole figure, so that the grids agree.
        double widest = 0;
        for (const Grid& other : scene.figure.grids) {
            widest = std::max(widest, emsOf(other.offsets()->widestLabel()));
        }
        offer(Form::Offset, 1.1 * widest, 2.6);
    }
    if (grid.ownership() == nullptr) {
        return;
    }
    std::int64_t values = 1;
    for (const Grid& other : scene.figure.grids) {
        values = std::max(values, other.ownership() != nullptr ? other.ownership()->valuesPerThread() : 1);
    }
    const double threadEms = emsOf(fmt::format("T{}", lastThread(scene.figure)));
    const double valueEms = emsOf(fmt::format("V{}", values - 1));
    const std::int64_t owners = grid.ownership()->mostOwners();
    if (owners <= 1 && cell.width == cell.height) {
        offer(Form::Stacked, std::max(threadEms, valueEms), 2.7);
    } else {
        offer(Form::Lines, threadEms + wordGapEm + valueEms, std::max(2.2, 1.3 * static_cast<double>(owners)));
    }
    offer(Form::Thread, threadEms + (owners > 1 ? emsOf(fmt::format("+{}", owners - 1)) : 0), 1.7);
}

void CellLabels::drawLines(Surface& surface, std::span<const Owner> owners, const Rect& rect, TextStyle thread,
                           TextStyle value) const {
    thread.align = Align::Right;
    value.align = Align::Left;

    const double pitch = rect.height / static_cast<double>(owners.size());
    double y = rect.y + pitch / 2;
    for (const Owner& owner : owners) {
        const std::string left = fmt::format("T{}", owner.thread);
        const std::string right = fmt::format("V{}", owner.value);
        const double x = rect.centre().x + (emsOf(left) - emsOf(right)) / 2 * m_size;
        surface.drawText({x - wordGapEm / 2 * m_size, baselineFor(y, m_size)}, left, thread);
        surface.drawText({x + wordGapEm / 2 * m_size, baselineFor(y, m_size)}, right, value);
        y += pitch;
    }
}

void CellLabels::draw(Surface& surface, Cell cell, const Rect& rect, bool isDimmed) const {
    const Point centre{rect.centre().x, baselineFor(rect.centre().y, m_size)};
    if (m_form == Form::Offset) {
        surface.drawText(centre, m_grid.offsets()->labelOf(cell), {m_size, colours::ink, Font::Regular, Align::Centre});
        return;
    }
    const std::span<const Owner> owners = m_grid.ownership()->ownersOf(cell);
    if (owners.empty()) {
        return;
    }
    const TextStyle thread{m_size, isDimmed ? colours::faint : colours::ink, Font::Bold, Align::Centre};
    const TextStyle value{m_size, isDimmed ? colours::faint : colours::ink, Font::Regular, Align::Centre};
    const std::string name = fmt::format("T{}", owners.front().thread);
    if (m_form == Form::Lines) {
        drawLines(surface, owners, rect, thread, value);
    } else if (m_form == Form::Stacked) {
        surface.drawText({centre.x, centre.y - 0.56 * m_size}, name, thread);
        surface.drawText({centre.x, centre.y + 0.56 * m_size}, fmt::format("V{}", owners.front().value), value);
    } else {
        surface.drawText(centre, owners.size() > 1 ? fmt::format("{}+{}", name, owners.size() - 1) : name, value);
    }
}

} // namespace warplens
