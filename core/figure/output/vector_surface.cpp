#include "core/figure/output/vector_surface.hpp"

#include <map>
#include <optional>

namespace warplens {
namespace {

/// Equal samples side by side, over as many rows as have that very run.
struct Patch {
    Swatch swatch;
    std::int64_t first;
    std::int64_t end;
    std::int64_t top;
    std::int64_t bottom;
};

std::optional<std::vector<Patch>> patchesOf(const Raster& raster, std::size_t most) {
    std::vector<Patch> patches;
    std::vector<std::size_t> lastAt(raster.width); // The latest patch that starts in each column.
    for (std::int64_t y = 0; y < raster.height && patches.size() <= most; ++y) {
        const auto row = std::span(raster.swatches).subspan(y * raster.width, raster.width);
        for (std::int64_t first = 0, end = 0; first < raster.width; first = end) {
            while (end < raster.width && row[end] == row[first]) {
                ++end;
            }
            Patch* const above = y > 0 ? &patches[lastAt[first]] : nullptr;
            if (above != nullptr && above->first == first && above->end == end && above->bottom == y &&
                above->swatch == row[first]) {
                ++above->bottom;
            } else {
                lastAt[first] = patches.size();
                patches.push_back({row[first], first, end, y, y + 1});
            }
        }
    }
    return patches.size() <= most ? std::optional(std::move(patches)) : std::nullopt;
}

} // namespace

void VectorSurface::fillRaster(const Raster& raster) {
    if (const std::optional<std::vector<Patch>> patches = patchesOf(raster, m_maxRects)) {
        const double stepX = raster.area.width / static_cast<double>(raster.width);
        const double stepY = raster.area.height / static_cast<double>(raster.height);
        std::map<Rgb, std::vector<Rect>> byColour;
        for (const auto& [swatch, first, end, top, bottom] : *patches) {
            byColour[raster.colours[swatch]].push_back(
                {raster.area.x + static_cast<double>(first) * stepX, raster.area.y + static_cast<double>(top) * stepY,
                 static_cast<double>(end - first) * stepX, static_cast<double>(bottom - top) * stepY});
        }
        for (const auto& [colour, rects] : byColour) {
            fillRects(rects, colour);
        }
    } else {
        drawImage(raster);
    }
    drawRulings(raster.area, raster.rulings);
}

} // namespace warplens
