#include "core/figure/drawing/camera.hpp"
#include "core/figure/model/navigation.hpp"
#include "core/figure/output/page.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/recording_surface.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

const std::string swizzled128x64 = "Sw<3,3,3> o _0 o (_128,_64):(_64,_1)";
const std::string wgmmaAtom = "SM90_64x128x16_F32F16F16_RS<GMMA::Major::K, GMMA::Major::K>";

bool labelsEveryCell(const Figure& figure, const Arrangement& arrangement, const RecordingSurface& surface) {
    for (std::size_t index = 0; index < figure.grids.size(); ++index) {
        const Grid& grid = figure.grids[index];
        for (std::int64_t i = 0; i < grid.extent.rows * grid.extent.cols; ++i) {
            const CellRef ref{index, grid.extent.cellAt(i)};
            const Owner owner = grid.ownership()->ownersOf(ref.cell).front();
            if (surface.textIn(rectOf(figure, arrangement, ref)) != fmt::format("T{}V{}", owner.thread, owner.value)) {
                return false;
            }
        }
    }
    return true;
}

std::string allTextOf(const Figure& figure, const View& view, const Arrangement& arrangement) {
    RecordingSurface surface;
    surface.record(figure, view, arrangement);
    std::string all;
    for (const auto& [place, text] : surface.texts) {
        all += text + '|';
    }
    return all;
}

} // namespace

TEST_CASE("on a laptop the cells take a good share of the window") {
    const auto [source, room, share] = GENERATE(table<std::string, Size, double>({
        {f16Atom, {1030, 570}, 0.3},
        {f16Atom, {1366, 570}, 0.3},
        {tiledMma("Tile<_128,_128,_32>"), {1366, 540}, 0.2},
        {tiledMma("Tile<_128,_128,_32>"), {1030, 570}, 0.2},
        {swizzled128x64, {1366, 540}, 0.2},
    }));
    CAPTURE(source, room.width);
    const Arrangement arrangement = arranged(figureOf(source), {}, room);
    double area = 0;
    for (const Rect& grid : arrangement.grids) {
        area += grid.width * grid.height;
    }
    CHECK(area >= share * 1366 * 768);
    CHECK(arrangement.bounds.width <= room.width);
    CHECK(arrangement.bounds.height <= room.height);
}

TEST_CASE("on a laptop every cell of the atom shows its thread and value") {
    const Figure figure = figureOf(f16Atom);
    const Arrangement arrangement = arranged(figure, {}, GENERATE(Size{1030, 570}, Size{1366, 570}, Size{880, 650}));
    RecordingSurface surface;
    surface.record(figure, {}, arrangement);
    CHECK(labelsEveryCell(figure, arrangement, surface));
    CHECK(surface.smallestText >= 9);
}

TEST_CASE("a figure for a paper has its width and no text under 6 points") {
    const auto [paper, points] =
        GENERATE(table<Paper, double>({{Paper::Column, 240.9}, {Paper::Page, 498.9}, {Paper::Slide, 960}}));
    const std::string source =
        GENERATE(as<std::string>{}, f16Atom, tiledMma("Tile<_128,_128,_32>"), swizzled128x64, wgmmaAtom,
                 "flat_divide((8,12):(12,1), (4,3))", "Copy_Atom<SM75_U32x4_LDSM_N, half_t>");
    CAPTURE(source, points);
    const Figure figure = figureOf(source);
    const View view;
    const Page page(figure, view, Medium::Latex, {.paper = paper});
    RecordingSurface surface;
    page.draw(surface);
    CHECK(std::abs(page.size().width * page.pointsPerUnit() - points) < 0.1);
    CHECK(surface.smallestText * page.pointsPerUnit() >= 6);
    CHECK((paper != Paper::Slide || page.size().height == 540));
    CHECK((source != f16Atom || labelsEveryCell(figure, page.arrangement(), surface)));
}

TEST_CASE("a bare figure has only its grids") {
    const Figure figure = figureOf(f16Atom);
    const View view{.selection = selectCell(figure, {0, {1, 1}})};
    const Page page(figure, view, Medium::Vectors, {.parts = {false, false}});
    CHECK(page.arrangement().header.lines.empty());
    CHECK(page.arrangement().header.chips.empty());
    CHECK(page.size().height == page.arrangement().bounds.height);
}

TEST_CASE("a grid that is shown alone has all the room, the mouse and the keys") {
    Camera camera;
    camera.resize({1030, 570});
    const auto figure = std::make_shared<const Figure>(figureOf(f16Atom));
    camera.show(figure, {.selection = selectCell(*figure, {0, {3, 3}}), .onlyGrids = {2}}, Viewpoint{0, 3, 3, 30});
    CHECK_FALSE(camera.viewpoint());
    CHECK(camera.arrangement().grids[2].height > 450);
    for (const Point corner : {Point{0, 0}, Point{9, 50}, Point{515, 300}}) {
        CHECK(camera.selectionAt(corner).cell.value_or(CellRef{2, {}}).grid == 2);
        camera.zoomAt(corner, 1.1);
        CHECK(camera.viewpoint().value().grid == 2);
    }
    camera.goTo({1, {0, 0}});
    CHECK(camera.viewpoint().value().grid == 2);
    const Selection first = stepped(*figure, camera.placement(), camera.view().selection, {0, 1});
    CHECK(first.cell == CellRef{2, {0, 0}});
    CHECK(stepped(*figure, camera.placement(), first, {0, -1}) == first);
    CHECK(stepped(*figure, camera.placement(), first, {-1, 0}) == first);

    camera.show(figure, {.onlyGrids = {7}});
    CHECK(std::ranges::all_of(camera.arrangement().looks, &GridLook::isShown));
}

TEST_CASE("minor grids are small, and leave the others their room") {
    Figure figure = figureOf(tiledMma("Tile<_64,_64,_64>"));
    const double before = arranged(figure, {}, {880, 650}).grids[2].height;
    figure.grids[0].isMinor = figure.grids[1].isMinor = true;
    const Arrangement arrangement = arranged(figure, {}, {880, 650});
    CHECK(arrangement.grids[2].height > 1.5 * before);
    CHECK(arrangement.grids[0].height < 100);
    CHECK(arrangement.bounds.width <= 880);
    CHECK(selectionAt(figure, {}, arrangement, rectOf(figure, arrangement, CellRef{1, {40, 9}}).centre()).cell ==
          CellRef{1, {40, 9}});
}

TEST_CASE("the legend speaks only of what is drawn") {
    const auto [source, cellHeight, said, unsaid] = GENERATE(table<std::string, double, std::string, std::string>({
        {f16Atom, 30, "V its value", "register"},
        {f16Atom, 60, "its register", "warp"},
        {f16Atom, 4, "Colour by thread", "T is"},
        {tiledMma("Tile<_128,_128,_32>"), 4, "W is the warp", "T is"},
        {tiledMma("Tile<_128,_128,_32>"), 0.3, "Colour by warp", "W is"},
        {tiledMma("Tile<_128,_128,_32>"), 0.3, "Colour by warp", "lines"},
        {swizzled128x64, 3, "chunk of 8 elements", "Labels"},
        {swizzled128x64, 30, "Labels are offsets", "T is"},
    }));
    const Figure figure = figureOf(source);
    const std::string text = allTextOf(figure, {}, arranged(figure, {}, {1366, 570}, cellHeight));
    CHECK_CONTAINS(text, said);
    CHECK_FALSE(contains(text, unsaid));
}

TEST_CASE("several owners never read as a sum, and a wgmma's warps are named at any size") {
    const double cellHeight = GENERATE(1, 4, 9, 14, 22, 40);
    const Figure shared = figureOf(tiledMma("Tile<_32,_32,_16>"));
    CHECK_FALSE(contains(allTextOf(shared, {}, arranged(shared, {}, {1366, 570}, cellHeight)), "+"));
    const Figure wgmma = figureOf(wgmmaAtom);
    CHECK_CONTAINS(allTextOf(wgmma, {}, arranged(wgmma, {}, {1366, 570}, cellHeight)), "|W0|W1|W2|W3|");
}

TEST_CASE("a selected thread's cells can be seen however small they are") {
    const Figure figure = figureOf(tiledMma("Tile<_256,_256,_32>"));
    const View view{.selection = {{}, 37}};
    const Arrangement arrangement = arranged(figure, view, {1030, 570});
    RecordingSurface surface;
    surface.record(figure, view, arrangement);
    CHECK(std::ranges::count_if(surface.fills, [](const std::pair<Rect, Rgb>& fill) {
              return fill.second == selectionColour && fill.first.width >= 4 && fill.first.height >= 4;
          }) == std::ssize(cellsOf(figure, 37)));
}

} // namespace warplens
