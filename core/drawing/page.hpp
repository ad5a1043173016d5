#pragma once

#include "core/drawing/scene.hpp"

namespace warplens {

/// A whole figure laid out for a file. It refers to the figure and the view, which must outlive it.
class Page {
public:
    /// For pixels, `pixelsPerUnit` to a drawing unit.
    [[nodiscard]] static Page forPixels(const Figure& figure, const View& view, double pixelsPerUnit);

    /// For SVG, PDF and TikZ, which can be zoomed: cells are labelled however small, up to maxLabelledCells.
    /// Throws InputError for a grid of more than `mostCells`.
    [[nodiscard]] static Page forVectors(const Figure& figure, const View& view,
                                         std::int64_t mostCells = maxVectorCells);

    static constexpr std::int64_t maxLabelledCells = 8192;
    static constexpr std::int64_t maxVectorCells = std::int64_t{1024} * 1024;
    static constexpr std::int64_t maxLatexCells = std::int64_t{256} * 256; ///< What stock pdflatex has memory for.
    /// Makes the default figure about as wide as the text on an A4 page.
    static constexpr double pointsPerUnit = 0.5;

    [[nodiscard]] Size size() const { return m_arrangement.size; }
    [[nodiscard]] const std::string& title() const { return m_figure.title; }
    void draw(Surface& surface) const;

private:
    Page(const Figure& figure, const View& view, double pixelsPerUnit);

    const Figure& m_figure;
    const View& m_view;
    Arrangement m_arrangement;
    double m_pixelsPerUnit;
};

} // namespace warplens
