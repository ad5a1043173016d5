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

struct PageOptions {
    double scale = 1;
    std::optional<Viewpoint> visible; ///< Draws what a view from there shows, in place of the whole.
};

/// A figure laid out for a file. It refers to the figure and the view, which must outlive it.
///
/// Vectors can be enlarged, so their cells are labelled however small, as far as the medium has room. Past that they
/// show less detail, and at last the cells become an image under the labels. No figure is refused.
class Page {
public:
    static constexpr double minScale = 0.25;
    static constexpr double maxScale = 4;

    Page(const Figure& figure, const View& view, Medium medium, const PageOptions& options = {});

    /// In drawing units.
    [[nodiscard]] Size size() const { return m_size; }
    /// At scale 1 the longer side is up to 2,000 pixels.
    [[nodiscard]] double pixelsPerUnit() const { return 2 * m_scale; }
    /// At scale 1 the widest figure is about as wide as the text on an A4 page.
    [[nodiscard]] double pointsPerUnit() const { return 0.5 * m_scale; }
    [[nodiscard]] double scale() const { return m_scale; }

    [[nodiscard]] const std::string& title() const { return m_figure.title; }
    [[nodiscard]] const Arrangement& arrangement() const { return m_arrangement; }
    /// For the VectorSurface that draws it.
    [[nodiscard]] std::size_t maxRectsOfARaster() const;
    /// What the user should know of how the figure was reduced; mostly empty.
    [[nodiscard]] const std::string& remark() const { return m_remark; }

    void draw(Surface& surface) const;

private:
    void layOut(double magnification, const std::optional<Viewpoint>& visible);
    void layOutVectors(const std::optional<Viewpoint>& visible);
    [[nodiscard]] Scene scene() const;

    const Figure& m_figure;
    const View& m_view;
    Medium m_medium;
    double m_scale;
    Arrangement m_arrangement;
    Rect m_visible;
    Header m_footer; ///< Below the figure, what a page must say that a window need not.
    Size m_size;
    std::string m_remark;
    mutable SampleCache m_samples;
};

} // namespace warplens
