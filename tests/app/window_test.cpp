#include "tests/app/harness.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QApplication>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QTest>

namespace warplens {
namespace {

void checkVerifyButton(const std::string& worker, const std::string& device) {
    const WindowDriver driver(worker);
    driver.verify();
    CHECK_CONTAINS(driver.textOf("verdict"), "Measured now on " + device + ": every cell confirmed");
    const auto savePicture = [&](const char* name) {
        if (const QString folder = qEnvironmentVariable("WARPLENS_TEST_PICTURES"); !folder.isEmpty()) {
            QTest::qWait(100);
            CHECK(driver.window().grab().save(folder + '/' + name));
        }
    };
    driver.clickCell("A:8,0");
    savePicture("confirmed.png");

    driver.replaceSource(swappedBlock);
    CHECK_FALSE(driver.workspace().view().evidence);
    driver.verify();
    CHECK_CONTAINS(driver.textOf("verdict"), "Measured now on " + device + ": the hardware disagrees on 128 cells");
    CHECK(driver.colourOf("A:1,9") == coloursOf(Theme::Light).wrongFill);
    CHECK(driver.colourOf("A:1,1") != coloursOf(Theme::Light).wrongFill);

    auto& list = driver.widget<QListWidget>("differences");
    CHECK(list.item(0)->text().toStdString() == "A (m 0, k 8): claimed T0 V2, measured T0 V4");
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(list.item(1)).center());
    CHECK_CONTAINS(driver.textOf("inspector"), "this cell belongs to T0 V5");
    savePicture("mismatch.png");
}

} // namespace

TEST_CASE("the window opens on the printed atom, recognises it and explains a clicked cell", "[window]") {
    const WindowDriver driver;
    CHECK(driver.textOf("source") == f16Block);
    driver.click("showInspector");
    CHECK_CONTAINS(driver.textOf("inspector"), "SM80_16x8x16_F32BF16BF16F32_TN");

    const QRgb otherCell = driver.colourOf("B:5,3");
    driver.clickCell("A:8,0");
    for (const char* words : {"A (m 8, k 0)", "a1, low half", "128 if A is row-major", "register packing"}) {
        CHECK_CONTAINS(driver.textOf("inspector"), words);
    }
    CHECK(driver.textOf("registersTitle") == "T0 holds 8 values of A in 4 registers");
    CHECK(driver.colourOf("B:0,8") == selectionColour);
    CHECK(driver.colourOf("B:5,3") != otherCell);

    QTest::keyClick(&driver.canvas(), Qt::Key_Escape);
    CHECK(driver.colourOf("B:5,3") == otherCell);
}

TEST_CASE("a cell of C lights up its row of A and its column of B", "[window]") {
    const WindowDriver driver;
    const QRgb inRow = driver.colourOf("A:3,10");
    const QRgb inColumn = driver.colourOf("B:4,5");
    const QRgb elsewhere = driver.colourOf("A:5,10");
    driver.clickCell("C:3,4");
    CHECK(driver.colourOf("A:3,10") == inRow);
    CHECK(driver.colourOf("B:4,5") == inColumn);
    CHECK(driver.colourOf("A:5,10") != elsewhere);
    CHECK_CONTAINS(driver.textOf("inspector"), "row m = 3 of A times column n = 4 of B");
}

TEST_CASE("hovering names the owner, and a thread can be typed", "[window]") {
    const WindowDriver driver;
    driver.hoverCell("A:0,0");
    driver.hoverCell("B:1,9");
    CHECK_CONTAINS(driver.status(), "B (n 1, k 9):  T4 V3 → register b1, high half");

    driver.type("focus", "13");
    CHECK_CONTAINS(driver.textOf("registersTitle"), "T13 holds 8 values of A");
}

TEST_CASE("typing redraws at once, and an error is underlined over the last good picture", "[window]") {
    const WindowDriver driver;
    auto& editor = driver.widget<QPlainTextEdit>("source");
    driver.replaceSource("/*é*/ ");
    driver.type("source", "(4,8):(1,4,32)");
    CHECK_CONTAINS(driver.textOf("problems"), "has 3 modes");
    REQUIRE_FALSE(editor.extraSelections().empty());
    CHECK(editor.extraSelections().front().cursor.selectedText().toStdString() == "(1,4,32)");
    CHECK(driver.workspace().figure()->subtitle == "(_4,_8)");

    for (int i = 0; i < 4; ++i) {
        QTest::keyClick(&editor, Qt::Key_Backspace);
    }
    driver.type("source", ") ");
    CHECK(editor.extraSelections().empty());
    CHECK(driver.workspace().figure()->grids.at(0).extent == Extent{4, 8});

    driver.type("tile", "8x4");
    driver.clickCell("5,0");
    CHECK_CONTAINS(driver.textOf("registersTitle"), "T1 holds 8 values");
}

TEST_CASE("the slicer shows another stage, and a result is linked to its inputs under the cursor", "[window]") {
    const WindowDriver driver;
    driver.replaceSource("(4,4,3):(1,4,100)");
    QTest::keyClick(&driver.widget<QSpinBox>("mode2"), Qt::Key_Up);
    driver.clickCell("1,1");
    CHECK_CONTAINS(driver.textOf("inspector"), "105");

    driver.replaceSource("zipped_divide((8,12):(12,1), (4,3))");
    CHECK_FALSE(driver.widget<QSpinBox>("mode2").isVisible());
    const QRgb before = driver.colourOf("A:5,0");
    driver.hoverCell("R:0,0");
    driver.hoverCell("R:1,1");
    CHECK(driver.colourOf("A:5,0") != before);

    driver.replaceSource("size(8:1)");
    CHECK_CONTAINS(driver.textOf("problems"), "The value is _8, and an integer has no picture.");
    CHECK(driver.workspace().hasCells());
}

TEST_CASE("searching the list and choosing an atom can be undone", "[window]") {
    const WindowDriver driver;
    driver.click("library");
    auto& search = driver.widget<QLineEdit>("search");
    QTest::keyClicks(&search, "ampere tf32 16x8x4");
    QTest::keyClick(&search, Qt::Key_Return);
    CHECK(driver.textOf("source") == "SM80_16x8x4_F32TF32TF32F32_TN");
    CHECK(driver.workspace().figure()->grids.at(0).extent == Extent{16, 4});

    QTest::keyClick(&driver.widget<QPlainTextEdit>("source"), Qt::Key_Z, Qt::ControlModifier);
    CHECK(driver.workspace().source() == f16Block);
}

TEST_CASE("the wheel zooms at the cursor and dragging pans", "[window]") {
    const WindowDriver driver;
    auto& canvas = driver.canvas();
    const double fitted = canvas.camera().arrangement().cell.height;
    const QPoint anchor = driver.centreOf("A:3,12");
    QWheelEvent wheel(anchor, canvas.mapToGlobal(anchor), {}, {0, 480}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&canvas, &wheel);
    CHECK(canvas.camera().arrangement().cell.height > 1.5 * fitted);
    CHECK((driver.centreOf("A:3,12") - anchor).manhattanLength() <= 4);

    const QPoint before = driver.centreOf("A:3,12");
    QTest::mousePress(&canvas, Qt::LeftButton, {}, anchor);
    QTest::mouseMove(&canvas, anchor + QPoint(60, -40));
    QTest::mouseRelease(&canvas, Qt::LeftButton, {}, anchor + QPoint(60, -40));
    CHECK(driver.centreOf("A:3,12") == before + QPoint(60, -40));
    CHECK(driver.workspace().view().selection.empty());

    canvas.fit();
    CHECK(canvas.camera().arrangement().cell.height == fitted);
}

TEST_CASE("on a GPU, the verify button confirms the atom and marks a wrong claim", "[gpu][window]") {
    checkVerifyButton("", requireRealGpu());
}

TEST_CASE("over a mock driver, the verify button confirms the atom and marks a wrong claim", "[window]") {
    checkVerifyButton(mockWorker(), "Mock <GPU> & Co");
}

TEST_CASE("without a GPU the button says why and shows the recording", "[window]") {
    const WindowDriver driver;
    driver.verify();
    CHECK_CONTAINS(driver.textOf("verdict"), "Not measured now: the worker '/no/worker' could not be started");
    CHECK_CONTAINS(driver.textOf("verdict"), "Recorded earlier on NVIDIA H");
    CHECK(driver.workspace().view().evidence.value().source == Evidence::Source::RecordedEarlier);
}

TEST_CASE("an unknown block is checked only against an atom that the user chooses", "[window]") {
    const WindowDriver driver;
    driver.replaceSource("8:1");
    driver.replaceSource(swappedBlock);
    driver.verify();
    CHECK_CONTAINS(driver.textOf("verdict"), "choose the instruction");
    CHECK_FALSE(driver.workspace().view().evidence);

    QTest::keyClick(&driver.widget<QComboBox>("instruction"), Qt::Key_Down);
    driver.verify();
    CHECK_CONTAINS(driver.textOf("verdict"), "Checked against " + f16Atom);
    CHECK_FALSE(driver.workspace().view().evidence.value().matches);
}

TEST_CASE("while a worker hangs the window answers, and the run can be cancelled", "[window]") {
    const WindowDriver driver("sleep 200");
    driver.click("verify");
    CHECK(driver.textOf("verify") == "Cancel");
    driver.clickCell("C:0,0");
    CHECK_CONTAINS(driver.textOf("inspector"), "C (m 0, n 0)");

    driver.click("verify");
    QTest::qWait(200);
    CHECK_CONTAINS(driver.textOf("verdict"), "cancelled");
    CHECK_FALSE(driver.workspace().view().evidence);

    driver.click("verify");
    driver.replaceSource("SM80_16x8x8_F32F16F16F32_TN");
    CHECK(driver.textOf("verify") == "Verify on GPU");
}

} // namespace warplens
