// The frame on a laptop's screen: how much of it the picture gets, and the ways in.

#include "tests/app/window_driver.hpp"
#include "tests/support/banks.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QApplication>
#include <QClipboard>
#include <QPlainTextEdit>
#include <QTest>

namespace warplens {
namespace {

constexpr QSize laptop(1366, 768);

void resizeToLaptop(const WindowDriver& driver) {
    driver.window().resize(laptop);
    REQUIRE(QTest::qWaitFor([&] { return driver.window().size() == laptop; }));
}

double shareOf(double area) {
    return area / (laptop.width() * laptop.height());
}

double shareOfCells(const WindowDriver& driver) {
    QTest::qWait(30); // The panes find their sizes over a few rounds of events.
    double area = 0;
    const std::vector<Grid>& grids = driver.workspace().figure()->grids;
    for (std::size_t grid = 0; grid < grids.size(); ++grid) {
        const Extent extent = grids[grid].extent;
        const QRectF cells = driver.canvas().rectOfCell({grid, {0, 0}}) |
                             driver.canvas().rectOfCell({grid, {extent.rows - 1, extent.cols - 1}});
        CHECK(QRectF(driver.canvas().rect()).contains(cells));
        area += cells.width() * cells.height();
    }
    return shareOf(area);
}

void paste(const WindowDriver& driver, const char* text) {
    QApplication::clipboard()->setText(text);
    QTest::keyClick(&driver.widget<QPlainTextEdit>("source"), Qt::Key_V, Qt::ControlModifier);
}

} // namespace

TEST_CASE("on a laptop the cells get much of the window", "[window]") {
    const WindowDriver driver;
    resizeToLaptop(driver);
    CHECK(shareOfCells(driver) >= 0.30);
    driver.replaceSource(tiledMma("Tile<_128,_128,_32>"));
    CHECK(shareOfCells(driver) >= 0.20);
    driver.replaceSource("composition(Swizzle<3,3,3>{}, Layout<Shape<_128,_64>, Stride<_64,_1>>{})");
    CHECK(shareOfCells(driver) >= 0.20);

    driver.replaceSource(unswizzledTraits + std::string(60, '\n'));
    QTest::qWait(30);
    CHECK(driver.workspace().figure()->title == "TiledMma · Tiled MMA 32×16×16");
    CHECK(shareOf(driver.canvas().width() * driver.canvas().height()) >= 0.45);
}

TEST_CASE("the first paste replaces the sample, and later ones are inserted", "[window]") {
    const WindowDriver driver;
    CHECK(driver.widget<QWidget>("startPaste").isVisible());
    paste(driver, "(4,8)");
    CHECK(driver.textOf("source") == "(4,8)");
    CHECK_FALSE(driver.widget<QWidget>("startPaste").isVisible());
    paste(driver, ":(8,1)");
    CHECK(driver.textOf("source") == "(4,8):(8,1)");
}

TEST_CASE("the inspector opens on a selection, and a double click shows one grid alone", "[window]") {
    const WindowDriver driver;
    CHECK_FALSE(driver.widget<QWidget>("inspector").isVisible());
    driver.clickCell("B:1,9");
    CHECK(driver.widget<QWidget>("inspector").isVisible());
    QTest::keyClick(&driver.canvas(), Qt::Key_Escape);
    CHECK_FALSE(driver.widget<QWidget>("inspector").isVisible());

    // The first click opens the inspector, which moves the figure away from under the second.
    const auto doubleClick = [&] {
        const QPoint place = driver.centreOf("C:3,3");
        QTest::mouseClick(&driver.canvas(), Qt::LeftButton, {}, place);
        QTest::qWait(30);
        QTest::mouseDClick(&driver.canvas(), Qt::LeftButton, {}, place);
    };
    doubleClick();
    CHECK(driver.workspace().view().onlyGrids == std::vector<std::size_t>{2});
    doubleClick();
    CHECK(driver.workspace().view().onlyGrids.empty());
}

TEST_CASE("the figure of a source with an error cannot be exported", "[window]") {
    const WindowDriver driver;
    driver.replaceSource("(4,8):(1,");
    CHECK(driver.workspace().hasCells());
    CHECK_FALSE(driver.widget<QWidget>("export").isEnabled());
    driver.type("source", "4)");
    CHECK(driver.widget<QWidget>("export").isEnabled());
}

TEST_CASE("a broken document does not show the figure of the one before it", "[window]") {
    const WindowDriver driver;
    driver.clickCell("B:1,9");
    driver.tabs().current().workspace().open({.recipe = {.source = "make_layout(nothing)"}});
    CHECK_CONTAINS(driver.textOf("problems"), "nothing");
    CHECK(driver.workspace().figure() == nullptr);
}

TEST_CASE("Find goes from match to match and starts over", "[window]") {
    const WindowDriver driver;
    driver.replaceSource("a = 4:1\nb = 8:1\nc = 4:2");
    driver.choose("Find in the Source");
    const auto line = [&] { return driver.widget<QPlainTextEdit>("source").textCursor().blockNumber(); };
    driver.type("find", "4:");
    CHECK(line() == 0);
    driver.type("find", "\r");
    CHECK(line() == 2);
    driver.type("find", "\r");
    CHECK(line() == 0);
}

} // namespace warplens
