#pragma once

#include "core/drawing/scene.hpp"

#include <cstdint>

namespace warplens {

/// The labels of one grid's cells, in the fullest form that is legible at the scene's size.
class CellLabels {
public:
    CellLabels(const Scene& scene, const Grid& grid);

    [[nodiscard]] bool areLegible() const { return m_form != Form::None; }
    void draw(Surface& surface, Cell cell, const Rect& rect, bool isDimmed) const;

private:
    enum class Form : std::uint8_t {
        None,
        Offset,
        Lines,   ///< "T3 V1" for each owner, one under the other.
        Stacked, ///< "T3" above "V1".
        Thread,  ///< "T3" of the first owner, and how many more there are.
    };

    void drawLines(Surface& surface, std::span<const Owner> owners, const Rect& rect, TextStyle thread,
                   TextStyle value) const;

    const Grid& m_grid;
    Form m_form = Form::None;
    double m_size = 0;
};

} // namespace warplens
