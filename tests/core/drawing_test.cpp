#include "core/figure/output/latex.hpp"
#include "core/figure/output/svg.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/recording_surface.hpp"

#include <algorithm>

namespace warplens {

TEST_CASE("where there is room, A stands left of C, and B above it with k running down") {
    const Figure figure = figureOf(f16Atom);
    const Arrangement arrangement = arranged(figure, {}, {1600, 900});
    const auto rect = [&](std::size_t grid, int row, int col) {
        return rectOf(figure, arrangement, CellRef{grid, {row, col}});
    };
    CHECK(rect(0, 5, 15).y == rect(2, 5, 0).y);
    CHECK(rect(0, 5, 15).right() < rect(2, 5, 0).x);
    CHECK(rect(1, 3, 15).x == rect(2, 0, 3).x);
    CHECK(rect(1, 3, 15).bottom() < rect(2, 0, 3).y);
    CHECK(rect(1, 3, 15).y > rect(1, 3, 0).y);
}

TEST_CASE("each cell is labelled with its owners, and pointing at it selects it") {
    const Figure figure = figureOf(GENERATE(as<std::string>{}, f16Block, s4BlockOfCute, "SM80_16x8x64_S32S4S4S32_TN"));
    const View view;
    const Arrangement arrangement = arranged(figure, view, {1600, 900}, 40);
    RecordingSurface surface;
    surface.record(figure, view, arrangement);
    for (std::size_t index = 0; index < 3; ++index) {
        const Grid& grid = figure.grids[index];
        for (std::int64_t i = 0; i < grid.extent.rows * grid.extent.cols; i += 7) {
            const CellRef ref{index, grid.extent.cellAt(i)};
            const Rect rect = rectOf(figure, arrangement, ref);
            std::string expected;
            for (const Owner& owner : grid.ownership()->ownersOf(ref.cell)) {
                expected += "T" + std::to_string(owner.thread) + "V" + std::to_string(owner.value);
            }
            CHECK(surface.textIn(rect) == expected);
            CHECK(selectionAt(figure, view, arrangement, rect.centre()).cell == ref);
        }
    }
}

TEST_CASE("every atom fits its room, with the header clear of the grids") {
    for (const CatalogueEntry& entry : catalogue().entries()) {
        if (entry.ptx.starts_with("wgmma") && !contains(entry.name, "F32BF16BF16")) {
            continue;
        }
        CAPTURE(entry.name);
        const Figure figure = figureOf(entry.name);
        const Arrangement arrangement = arranged(figure, {}, {760, 540});
        CHECK(arrangement.bounds.width <= 760);
        CHECK(arrangement.bounds.height <= 540);
        const Rect& header = arrangement.header.area;
        CHECK(std::ranges::none_of(arrangement.grids, [&](const Rect& grid) { return grid.grown(16).meets(header); }));
    }
}

TEST_CASE("a huge layout costs only the pixels on screen") {
    const Figure figure = figureOf("(1000000,1000000):(1,1000000)");
    const View view;
    for (const Arrangement& arrangement :
         {arranged(figure, view, {400, 400}), arranged(figure, view, {400, 400}, 40)}) {
        RecordingSurface surface;
        surface.record(figure, view, arrangement, Rect{0, 0, 400, 400});
        CHECK(surface.shapes > 0);
        CHECK(surface.shapes + surface.texts.size() < std::size_t{400} * 400);
    }
    CHECK_CONTAINS(Page(figure, view, Medium::Vectors).remark(), "a sample of them");
}

TEST_CASE("text stays text in SVG and LaTeX") {
    Figure figure = figureOf("4:1");
    figure.title = R"(<b>&\input{x}%$#)";
    const View view;
    const Page page(figure, view, Medium::Vectors);
    CHECK_CONTAINS(toSvg(page), R"(>&lt;b&gt;&amp;\input{x}%$#</text>)");
    CHECK_FALSE(contains(toLatex(page), "\\input{"));
    CHECK_CONTAINS(toLatex(page), ",92;input");
}

} // namespace warplens
