#include "app/canvas/raster_rows.hpp"

#include <utility>

namespace warplens {
namespace {

std::vector<int> samplesAlong(PixelRun run, double start, double length, std::int64_t samples) {
    std::vector<int> shown(run.size());
    const double perPixel = static_cast<double>(samples) / length;
    for (int pixel = run.first; pixel < run.end; ++pixel) {
        shown[pixel - run.first] =
            std::clamp(floored((pixel + 0.5001 - start) * perPixel), 0, static_cast<int>(samples) - 1);
    }
    return shown;
}

} // namespace

RasterRows::RasterRows(const Raster& raster, PixelBuffer target, double pixelsPerUnit)
    : m_raster(raster), m_target(target),
      m_across(target.across.between(raster.area.x * pixelsPerUnit, raster.area.right() * pixelsPerUnit)),
      m_down(target.down.between(raster.area.y * pixelsPerUnit, raster.area.bottom() * pixelsPerUnit)),
      m_next(m_down.first),
      m_columns(samplesAlong(m_across, raster.area.x * pixelsPerUnit, raster.area.width * pixelsPerUnit, raster.width)),
      m_sources(samplesAlong(m_down, raster.area.y * pixelsPerUnit, raster.area.height * pixelsPerUnit, raster.height)),
      m_colours(raster.colours), m_cells(m_columns.size()), m_rule(m_columns.size()) {
    std::ranges::for_each(m_colours, [](Rgb& colour) { colour |= opaque; });
    for (int index = 0; index < std::ssize(raster.rulings); ++index) {
        const Ruling& ruling = raster.rulings[index];
        const auto covered = [&](PixelRun within, double at) {
            return within.between((at - ruling.width / 2) * pixelsPerUnit, (at + ruling.width / 2) * pixelsPerUnit);
        };
        for (const double x : ruling.xs) {
            for (PixelRun run = covered(m_across, x); run.first < run.end; ++run.first) {
                m_uprights.push_back({run.first - m_across.first, index, ruling.colour | opaque});
            }
        }
        for (const double y : ruling.ys) {
            const PixelRun run = covered(m_down, y);
            std::fill_n(m_sources.begin() + (run.first - m_down.first), run.size(), -1 - index);
        }
    }
}

void RasterRows::prepareLine(int source) {
    const int before = std::exchange(source < 0 ? m_ruleSource : m_cellsSource, source);
    if (before == source ||
        (source >= 0 && before >= 0 && std::memcmp(swatchesOf(source), swatchesOf(before), m_raster.width) == 0)) {
        return;
    }
    QRgb* const line = source < 0 ? m_rule.data() : m_cells.data();
    if (source < 0) {
        fillPixels(line, m_across.size(), m_raster.rulings[-1 - source].colour | opaque);
    } else {
        const Swatch* const swatches = swatchesOf(source);
        const int* const columns = m_columns.data();
        const int count = m_across.size();
#pragma GCC unroll 4
        for (int x = 0; x < count; ++x) {
            line[x] = m_colours[swatches[columns[x]]];
        }
    }
    // A level line covers the upright ones of weaker rulings.
    for (auto upright = std::ranges::lower_bound(m_uprights, -source, {}, &Upright::ruling);
         upright != m_uprights.end(); ++upright) {
        line[upright->x] = upright->colour;
    }
}

void RasterRows::paintAbove(int end) {
    for (; m_next < std::min(end, m_down.end); ++m_next) {
        const int source = m_sources[m_next - m_down.first];
        prepareLine(source);
        std::ranges::copy(source < 0 ? m_rule : m_cells, m_target.row(m_next) + m_across.first);
    }
}

} // namespace warplens
