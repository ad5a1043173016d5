#pragma once

#include <QRgb>

#include <algorithm>
#include <cstring>

namespace warplens {

inline constexpr QRgb opaque = 0xFF000000U;

/// Four pixels.
using Quad = QRgb __attribute__((vector_size(16)));

/// Zoomed far in, the rest of a figure lies beyond what an int holds.
[[nodiscard]] inline int floored(double value) {
    constexpr int farAway = 1 << 24;
    return static_cast<int>(std::clamp<double>(value, -farAway, farAway) + farAway) - farAway;
}

[[nodiscard]] inline int nearest(double value) {
    return floored(value + 0.4999);
}

/// Pixels in a row or a column, the end excluded.
struct PixelRun {
    int first = 0;
    int end = 0;

    [[nodiscard]] int size() const { return end - first; }

    /// Those of this run between two places: at least one, unless that is outside it.
    [[nodiscard]] PixelRun between(double from, double to) const {
        const int start = nearest(from);
        return {std::clamp(start, first, end), std::clamp(std::max(start + 1, nearest(to)), first, end)};
    }
};

/// The memory of an opaque 32-bit image.
struct PixelBuffer {
    QRgb* pixels = nullptr;
    std::ptrdiff_t stride = 0;
    PixelRun across;
    PixelRun down;

    [[nodiscard]] QRgb* row(int y) const { return pixels + y * stride; }
};

inline void fillPixels(QRgb* pixels, int count, QRgb colour) {
    const Quad quad{colour, colour, colour, colour};
    for (; count >= 4; count -= 4, pixels += 4) {
        std::memcpy(pixels, &quad, sizeof quad);
    }
    std::fill_n(pixels, count, colour);
}

} // namespace warplens
