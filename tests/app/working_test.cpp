// The window as a place to work: moving about, the inspector, pinning, the form and the editor.

#include "app/editor/source_editor.hpp"
#include "app/panels/inspector/register_model.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QAbstractItemModelTester>
#include <QAccessible>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QSpinBox>
#include <QTableView>
#include <QTest>
#include <QTextBlock>

namespace warplens {
namespace {

Selection cellOf(const WindowDriver& driver, const std::string& cell) {
    return selectCell(*driver.workspace().figure(), parseCell(*driver.workspace().figure(), cell));
}

} // namespace

TEST_CASE("go to zooms in on a cell, and the arrows keep the selection in view", "[window]") {
    const WindowDriver driver;
    driver.replaceSource(tiledMma("Tile<_256,_256,_32>"));
    withDialogs([&] { driver.choose("To Cell or Thread…"); }, {[](QWidget& dialog) {
                    auto* const field = dialog.findChild<QLineEdit*>("target");
                    QTest::keyClicks(field, "C:200,300\r");
                    CHECK(dialog.isVisible());
                    field->setText("C:200,100");
                    QTest::keyClick(field, Qt::Key_Return);
                }});
    CHECK(driver.widget<QWidget>("lanes").property("checked").toBool());
    for (int step = 0; step < 40; ++step) {
        QTest::keyClick(&driver.canvas(), Qt::Key_Right);
    }
    CHECK(driver.workspace().view().selection == cellOf(driver, "C:200,140"));
    CHECK(driver.canvas().rect().contains(driver.centreOf("C:200,140")));
    CHECK_CONTAINS(driver.canvas().accessibleDescription().toStdString(), "C (m 200, n 140)");

    driver.click("warps");
    CHECK(driver.canvas().camera().arrangement().colourBy == ColourBy::Warp);
}

TEST_CASE("a focus is typed or picked from the legend, and a wrong one says why", "[window]") {
    const WindowDriver driver;
    driver.replaceSource(tiledMma("Tile<_128,_128,_32>"));
    const QRgb ofWarp0 = driver.colourOf("C:4,3");
    const QRgb ofWarp2 = driver.colourOf("C:4,11");
    const Point chip = driver.canvas().camera().arrangement().header.chips.at(2).rect.centre();
    QTest::mouseClick(&driver.canvas(), Qt::LeftButton, {}, QPointF(chip.x, chip.y).toPoint());
    CHECK(driver.textOf("focus") == "warp 2");
    CHECK(driver.colourOf("C:4,3") != ofWarp0);
    CHECK(driver.colourOf("C:4,11") == ofWarp2);

    driver.type("focus", "0\r");
    CHECK(driver.textOf("focusProblem") == "the focus, warp 20, matches no thread; the threads are 0–127");
    CHECK(driver.colourOf("C:4,3") == ofWarp0);
}

TEST_CASE("the register file and the grid select each other, and the formulas are copied as CUDA", "[window]") {
    const WindowDriver driver;
    auto& table = driver.widget<QTableView>("registers");
    const QAbstractItemModelTester tester(table.model(), QAbstractItemModelTester::FailureReportingMode::Fatal);
    driver.clickCell("B:1,9");
    CHECK(table.currentIndex().siblingAtColumn(1).data().toString() == "b1");

    QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, table.visualRect(table.model()->index(0, 0)).center());
    CHECK(driver.workspace().view().selection == cellOf(driver, "B:1,0"));

    driver.click("copyFormulas");
    CHECK_CONTAINS(QApplication::clipboard()->text().toStdString(), "locateB(int thread, int i, int& row, int& col)");
    CHECK_CONTAINS(QApplication::clipboard()->text().toStdString(), "col = lane / 4; // n");

    driver.replaceSource("4:1");
    CHECK(table.model()->rowCount() == 0);
}

TEST_CASE("a pinned figure stays beside the live one, and the cells that differ keep their colour", "[window]") {
    const WindowDriver driver;
    driver.replaceSource("(4,4):(1,4)");
    const QRgb onDiagonal = driver.colourOf("1,1");
    const QRgb holdingOne = driver.colourOf("1,0");
    driver.click("pin");
    driver.replaceSource("(4,4):(4,1)");
    CHECK(driver.colourOf("1,1") != onDiagonal);
    CHECK(driver.colourOf("0,1") == holdingOne);
    driver.clickCell("0,1");
    CHECK_CONTAINS(driver.textOf("inspector"), "In the pinned figure it holds 4.");

    const auto& pinned = driver.widget<Canvas>("pinnedFigure");
    driver.choose("Zoom In");
    CHECK(pinned.camera().figure()->subtitle == "(_4,_4):(_1,_4)");
    CHECK(pinned.camera().arrangement().cell.height == driver.canvas().camera().arrangement().cell.height);

    driver.choose("Pin Figure");
    CHECK_FALSE(driver.widget<Canvas>("pinnedFigure").isVisible());
}

TEST_CASE("the form writes the source as it is changed", "[window]") {
    const WindowDriver driver;
    driver.choose("Build a Tiled MMA or Copy");
    QTest::keyClick(&driver.widget<QSpinBox>("atomsM"), Qt::Key_Up);
    CHECK_CONTAINS(driver.textOf("source"), "Layout<Shape<_3, _2, _1>>");
    CHECK(driver.workspace().figure()->title == "Tiled MMA 48×32×16");

    QTest::keyClick(&driver.widget<QComboBox>("buildKind"), Qt::Key_Down);
    CHECK(driver.workspace().figure()->title == "Tiled copy 16×64");
    QTest::keyClick(&driver.widget<QSpinBox>("copyWarps"), Qt::Key_Up);
    CHECK_CONTAINS(driver.textOf("buildProblem"), "160 threads");
}

TEST_CASE("the editor highlights, completes and undoes", "[window]") {
    const WindowDriver driver;
    auto& editor = driver.widget<QPlainTextEdit>("source");
    driver.choose("Undo");
    CHECK(driver.textOf("source") == f16Block);

    driver.replaceSource("// é😀\n");
    driver.type("source", "sm80_16x8x16_f32b\t");
    CHECK(driver.textOf("source") == "// é😀\nSM80_16x8x16_F32BF16BF16F32_TN");
    CHECK(driver.workspace().figure()->title == "SM80_16x8x16_F32BF16BF16F32_TN");
    CHECK(editor.document()->lastBlock().layout()->formats().value(0).length == 30);

    driver.choose("Undo");
    CHECK_FALSE(contains(driver.workspace().source(), "SM80"));
}

TEST_CASE("slow work leaves the window free, and a newer edit takes its place", "[window]") {
    const WindowDriver driver;
    Workspace& workspace = driver.tabs().current().workspace();
    std::vector<std::string> shown;
    QObject::connect(&workspace, &Workspace::evaluated, [&] { shown.push_back(workspace.figure()->title); });
    workspace.setSource(tiledMma("Tile<_4096,_4096,_32>"));
    REQUIRE(workspace.isBusy());
    CHECK(workspace.figure()->title == "MMA atom 16×8×16");
    CHECK(workspace.document().recipe.source == workspace.source());

    workspace.setSource("8:1");
    CHECK(driver.workspace().figure()->title == "Layout");
    CHECK(shown == std::vector<std::string>{"Layout"});
}

TEST_CASE("the dark theme reaches the figure and the widgets", "[window]") {
    const WindowDriver driver;
    driver.choose("Dark");
    CHECK(qGray(driver.canvas().grab().toImage().pixel(2, 2)) < 64);
    CHECK(qGray(driver.widget<QWidget>("inspector").grab().toImage().pixel(2, 2)) < 64);
    driver.choose("Light");
    CHECK(qGray(driver.canvas().grab().toImage().pixel(2, 2)) == 255);
}

TEST_CASE("everything that takes the keyboard has an accessible name", "[window]") {
    const WindowDriver driver;
    driver.choose("Build a Tiled MMA or Copy");
    driver.click("pin");
    driver.clickCell("A:0,0");
    int checked = 0;
    for (QWidget* widget : driver.window().findChildren<QWidget*>()) {
        if (widget->isVisible() && (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr) {
            CAPTURE(widget->metaObject()->className(), widget->objectName().toStdString());
            CHECK_FALSE(QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty());
            ++checked;
        }
    }
    CHECK(checked > 20);
}

TEST_CASE("a line far down is coloured when it comes into view, and knows that a comment has begun", "[window]") {
    const WindowDriver driver;
    auto& editor = driver.widget<QPlainTextEdit>("source");
    driver.replaceSource("/*" + std::string(500, '\n') + "still a comment */ 12");
    const auto formatsAt = [&](QTextCursor::MoveOperation place) {
        editor.moveCursor(place);
        editor.viewport()->repaint();
        return editor.textCursor().block().layout()->formats();
    };
    CHECK(formatsAt(QTextCursor::Start).value(0).length == 2);
    CHECK(formatsAt(QTextCursor::End).value(0).length == 18);
    CHECK(formatsAt(QTextCursor::End).value(1).start == 19);
}

} // namespace warplens
