#include "core/figure/drawing/camera.hpp"
#include "core/figure/drawing/outlines.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/recording_surface.hpp"

#include <cmath>
#include <set>

namespace warplens {
namespace {

constexpr Size room{900, 700};

Camera cameraOn(const std::string& source, View view = {}) {
    Camera camera;
    camera.resize(room);
    camera.show(std::make_shared<const Figure>(figureOf(source)), std::move(view));
    return camera;
}

Rect placeOf(const Camera& camera, const CellRef& ref) {
    return rectOf(*camera.figure(), camera.arrangement(), ref);
}

Rgb fillOf(const std::string& source, const View& view, const std::string& cell) {
    const Figure figure = figureOf(source);
    const Arrangement arrangement = arranged(figure, view, room, 10);
    RecordingSurface surface;
    surface.record(figure, view, arrangement);
    return surface.fillAt(rectOf(figure, arrangement, parseCell(figure, cell)).centre());
}

} // namespace

TEST_CASE("zooming in goes from warps to atoms to lanes to registers") {
    // By the PTX ISA, (17,25) of C is value 1 of lane 4 in the second atom down and the fourth across.
    const auto [detail, text] = GENERATE(table<Detail, std::string>({{Detail::Warps, "W3"},
                                                                     {Detail::Atoms, "W3(0,1)"},
                                                                     {Detail::Lanes, "T100V17"},
                                                                     {Detail::Registers, "T100V17c17"}}));
    Camera camera = cameraOn(tiledMma("Tile<_128,_128,_32>"));
    camera.setViewpoint(Viewpoint{2, 20, 26, cellHeightFor(detail)});
    RecordingSurface surface;
    camera.draw(surface, 1, {});
    CHECK(camera.arrangement().detail == detail);
    const Region region = detail < Detail::Lanes ? Region{2, {16, 24}, {31, 31}} : Region{2, {17, 25}, {17, 25}};
    CHECK(surface.textIn(rectOf(*camera.figure(), camera.arrangement(), region)) == text);
}

TEST_CASE("the cell under the cursor stays there through any zoom") {
    Camera camera = cameraOn(
        GENERATE(as<std::string>{}, tiledMma("Tile<_512,_512,_32>"), "(1000000,1000000):(1,1000000)", f16Atom));
    const Rect& last = camera.arrangement().grids.back();
    const Point cursor{last.x + 0.317 * last.width, last.y + 0.683 * last.height};
    const CellRef ref = camera.selectionAt(cursor).cell.value();
    for (int step = 0; step < 100; ++step) {
        camera.zoomAt(cursor, 1.2);
        CHECK(placeOf(camera, ref).grown(1).contains(cursor));
    }
    CHECK(camera.arrangement().cell.height == Viewpoint::maxCellHeight);
}

TEST_CASE("far inside a grid, its name, its rulers and the legend are still in view") {
    Camera camera = cameraOn(tiledMma("Tile<_512,_512,_32>"));
    camera.goTo({2, {300, 200}});
    RecordingSurface surface;
    camera.draw(surface, 1, {});
    const Rect cell = placeOf(camera, {2, {300, 200}});
    CHECK(surface.textIn({cell.x, 0, cell.width, chrome::rulerHeight}).ends_with("200"));
    CHECK(surface.textIn({0, cell.y, 28, cell.height}).ends_with("300"));
    CHECK_CONTAINS(surface.textIn({0, 0, 80, chrome::rulerHeight}), "Cmn");
    CHECK(camera.selectionAt(camera.arrangement().floatingLegend.chips.at(5).rect.centre()) == Selection{{}, 5});

    camera.panBy({1e9, -1e9});
    CHECK(camera.arrangement().bounds.meets({0, 0, room.width, room.height}));
    camera.reveal({0, {7, 7}});
    CHECK(camera.selectionAt(placeOf(camera, {0, {7, 7}}).centre()).cell == CellRef{0, {7, 7}});
}

TEST_CASE("two cells have one colour just if they agree in what they are coloured by") {
    const auto [by, same, other] = GENERATE(table<ColourBy, std::string, std::string>({
        {ColourBy::Thread, "C:8,1", "C:0,2"},
        {ColourBy::Warp, "C:15,23", "C:0,8"},
        {ColourBy::ValueIndex, "C:17,10", "C:0,1"},
        {ColourBy::Register, "C:0,2", "C:8,0"},
        {ColourBy::Atom, "C:15,7", "C:0,16"},
        {ColourBy::Offset, "C:1,0", "C:0,31"},
    }));
    CAPTURE(colourByNames[by]);
    const std::string source = tiledMma("Tile<_32,_32,_16>");
    const View view{.colourBy = by};
    CHECK(fillOf(source, view, "C:0,0") == fillOf(source, view, same));
    CHECK(fillOf(source, view, "C:0,0") != fillOf(source, view, other));
}

TEST_CASE("a focus dims the other threads, in either theme") {
    const std::string source = tiledMma("Tile<_32,_32,_16>");
    const View plain{.theme = GENERATE(Theme::Light, Theme::Dark)};
    View focused = plain;
    focused.focus = Focus("warp 2");
    CHECK(fillOf(source, focused, "C:0,8") == fillOf(source, plain, "C:0,8"));
    CHECK(fillOf(source, focused, "C:0,0") != fillOf(source, plain, "C:0,0"));
    CHECK(fillOf(source, focused, "A:0,0") == fillOf(source, plain, "C:0,8")); // Warps 0 and 2 share it.
}

TEST_CASE("the classic palette has the colours of CuTe's print_latex") {
    const View view{.palette = Palette::Classic};
    CHECK(fillOf(f16Atom, view, "A:0,0") == (175U << 16U | 175U << 8U | 255U));
    CHECK(fillOf(f16Atom, view, "A:2,6") == (255U << 16U | 175U << 8U | 175U)); // Thread 11.
    CHECK(fillOf("(4,4):(1,4)", view, "1,2") == 0x999999);                      // Offset 9 is black!40.
}

TEST_CASE("sampling a periodic layout finer than its pixels shows every warp") {
    Camera camera = cameraOn(tiledMma("Tile<_2048,_2048,_16>"), {.colourBy = ColourBy::Warp});
    camera.resize({330, 330});
    RecordingSurface surface;
    camera.draw(surface, 1, {});
    const std::vector<Swatch>& swatches = surface.rasters.back().swatches;
    CHECK(swatches.size() < std::size_t{330} * 330);
    CHECK(std::set(swatches.begin(), swatches.end()).size() == 4);
}

TEST_CASE("a long vector is drawn thick enough to see, with each of its rows") {
    Camera camera = cameraOn("(2,5000):(5000,1)");
    RecordingSurface surface;
    camera.draw(surface, 1, {});
    CHECK(camera.arrangement().grids[0].height == 32);
    CHECK(surface.fillAt(placeOf(camera, {0, {0, 100}}).centre()) !=
          surface.fillAt(placeOf(camera, {0, {1, 100}}).centre()));
}

TEST_CASE("cuts lie where atoms and repeats meet") {
    const Figure figure = figureOf(tiledMma("Tile<_64,_32,_16>"));
    CHECK(figure.grids[2].blocks.rows ==
          std::vector<Cut>{{16, Border::Atom}, {32, Border::Repeat}, {48, Border::Atom}});
    CHECK(figure.grids[2].blocks.cols == std::vector<Cut>{{8, Border::Atom}, {16, Border::Repeat}, {24, Border::Atom}});
    // 64 threads counted along rows of 24: the second warp starts in the middle of a row.
    const Figure ragged = figureOf("((24,3),1):((3,1),0)", {.tile = Extent{3, 24}});
    CHECK(ragged.grids[0].blocks.rows.at(0) == Cut{1, Border::Warp, false});
}

} // namespace warplens
