#pragma once

#include "core/figure/drawing/scene.hpp"

#include <optional>
#include <string>

namespace warplens {

enum class Medium : std::uint8_t {
    Pixels,
    Vectors,
    Latex, ///< Vectors, within the memory of stock pdflatex.
};

/// What a figure is laid out for.
enum class Paper : std::uint8_t {
    Column, ///< 8.5 cm wide.
    Page,   ///< 17.6 cm wide.
    Slide,  ///< 16:9, at 960 by 540 points.
};
inline constexpr Names<Paper, 3> paperNames{"something to export for", {"column", "page", "slide"}};

struct PageOptions {
    double scale = 1;
    std::optional<Viewpoint> visible; ///< Draws what a view from there shows, in place of the whole.
    /// With it, no text is below 6 points, and the scale only adds pixels.
    std::optional<Paper> paper;
    HeaderParts parts;
};

/// A figure laid out for a file. It refers to the figure and the view, which must outlive it.
///
/// Unless they are for some paper, vectors can be enlarged, so their cells are labelled however small, as far as the
/// medium has room. Past that they show less detail, and at last the cells become an image under the labels. No figure
/// is refused.
class Page {
public:
    static constexpr double minScale = 0.25;
    static constexpr double maxScale = 4;

    Page(const Figure& figure, const View& view, Medium medium, const PageOptions& options = {});

    /// In drawing units.
    [[nodiscard]] Size size() const { return m_size; }
    /// Without a paper, at scale 1 the longer side is up to 2,000 pixels.
    [[nodiscard]] double pixelsPerUnit() const;
    /// Without a paper, at scale 1 the widest figure is about as wide as the text on an A4 page.
    [[nodiscard]] double pointsPerUnit() const;
    /// In an SVG, where a pixel is a 96th of an inch.
    [[nodiscard]] double svgPixelsPerUnit() const {
        return m_options.paper ? pointsPerUnit() * 96 / 72 : m_options.scale;
    }
    /// Of a PNG. The scale adds pixels, and leaves the printed size alone.
    [[nodiscard]] double pixelsPerInch() const;

    [[nodiscard]] const std::string& title() const { return m_figure.title; }
    [[nodiscard]] const Arrangement& arrangement() const { return m_arrangement; }
    /// For the VectorSurface that draws it.
    [[nodiscard]] std::size_t maxRectsOfARaster() const;
    /// What the user should know of how the figure was reduced; mostly empty.
    [[nodiscard]] const std::string& remark() const { return m_remark; }

    void draw(Surface& surface) const;

private:
    [[nodiscard]] Room roomAt(double magnification) const;
    void layOut(double magnification);
    void layOutWhole(Room room);
    void layOutVisible(const Room& room, Viewpoint viewpoint);
    void addFooter(Header part, double margin);
    void layOutVectors();
    [[nodiscard]] Scene scene() const;

    const Figure& m_figure;
    const View& m_view;
    Medium m_medium;
    PageOptions m_options;
    Arrangement m_arrangement;
    Rect m_visible;
    Header m_footer; ///< Below the figure, what a page must say that a window need not.
    Size m_size;
    std::string m_remark;
    mutable SampleCache m_samples;
};

} // namespace warplens
