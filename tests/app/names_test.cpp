// Pasted sources in the window: the list of names, the fields, the dialect and the offer.

#include "tests/app/harness.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QTest>
#include <QTreeView>

namespace warplens {
namespace {

const std::string traits = "template <int kRows> struct Traits {\n"
                           "  using Row = Layout<Shape<_8>>;\n"
                           "  using Tile = Layout<Shape<Int<kRows>, _8>>;\n"
                           "};";

std::string drawn(const WindowDriver& driver) {
    return driver.workspace().error() ? "error" : driver.workspace().figure()->subtitle;
}

void clickName(const WindowDriver& driver, const QString& name) {
    driver.click("name");
    auto& list = driver.widget<QTreeView>("names");
    const QModelIndexList found = list.model()->match(list.model()->index(0, 0), Qt::DisplayRole, name);
    REQUIRE(found.size() == 1);
    list.scrollTo(found[0]);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualRect(found[0]).center());
}

void clickWord(const WindowDriver& driver, const std::string& word) {
    auto& editor = driver.widget<QPlainTextEdit>("source");
    driver.window().activateWindow();
    REQUIRE(QTest::qWaitForWindowActive(&driver.window()));
    // The window system gives the focus back some time after a popover has closed.
    REQUIRE(QTest::qWaitFor([&] {
        editor.setFocus();
        return editor.hasFocus();
    }));
    QTextCursor cursor(editor.document());
    cursor.setPosition(static_cast<int>(driver.workspace().source().find(word)) + 1);
    QTest::mouseClick(editor.viewport(), Qt::LeftButton, {}, editor.cursorRect(cursor).center());
}

} // namespace

TEST_CASE("a missing parameter is a field, and the list and the caret choose what is drawn", "[window]") {
    const WindowDriver driver;
    const QAbstractItemModelTester tester(driver.widget<QTreeView>("names").model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    driver.replaceSource(traits);
    CHECK(drawn(driver) == "error");
    driver.type("field kRows", "16");
    CHECK(drawn(driver) == "(_16,_8):(_1,_16)");
    CHECK(driver.workspace().document().recipe.options.definitions == std::vector<std::string>{"kRows=16"});

    clickName(driver, "Row");
    CHECK(drawn(driver) == "(_8):(_1)");
    clickWord(driver, "Tile");
    CHECK(drawn(driver) == "(_16,_8):(_1,_16)");
    CHECK(driver.textOf("name") == "Tile ▾");
    CHECK(driver.workspace().source() == traits);
}

TEST_CASE("a whole program opens at its layout, and not at the end of main", "[window]") {
    const std::string ending = GENERATE("printf(\"%f\", timer.seconds());", "run();");
    const WindowDriver driver;
    driver.replaceSource("int run() { auto tile = Layout<Shape<_4,_2>>{}; return 0; }\nint main() { Clock timer; " +
                         ending + " return 0; }");
    CHECK(drawn(driver) == "(_4,_2):(_1,_4)");
}

TEST_CASE("threadIdx.x follows the thread that is selected", "[window]") {
    const WindowDriver driver;
    driver.replaceSource("auto mma = make_tiled_mma(" + f16Atom + "{});\nint lane = threadIdx.x;\nmma.get_slice(lane)");
    driver.clickCell("A:1,2"); // Row 1 is lanes 4 to 7, two columns each.
    CHECK(summaryOf(driver.workspace().result().outline->names.at(1)) == "5");
    CHECK(driver.textOf("field threadIdx.x") == "5");
    CHECK(driver.workspace().view().selection.cell.has_value());
}

TEST_CASE("the dialect is shown, and choosing another reads the source again", "[window]") {
    const WindowDriver driver;
    driver.replaceSource("make_layout(8)");
    CHECK(drawn(driver) == "8:_1");
    driver.click("name");
    auto& dialect = driver.widget<QComboBox>("dialect");
    CHECK(dialect.currentText() == "C++ (auto)");
    QTest::keyClick(&dialect, Qt::Key_P);
    CHECK(drawn(driver) == "_8:_1");
}

TEST_CASE("a button shows a layout as the operand that it is", "[window]") {
    const WindowDriver driver;
    driver.replaceSource("((4,8),(2,2,2)):((32,1),(16,8,128))");
    CHECK(driver.textOf("offer0") == "Show as A, 16×16");
    driver.click("offer0");
    driver.hoverCell("8,0");
    CHECK_CONTAINS(driver.status(), "T0 V2");
    CHECK_FALSE(driver.widget<QWidget>("offers").isVisible());
}

TEST_CASE("the first click after scrolling through a long module chooses a value", "[window]") {
    const WindowDriver driver;
    driver.replaceSource(std::string(300, '\n') +
                         contentsOf(QString::fromStdString(sourcePath("examples/matmul.ttgir"))) +
                         std::string(300, '\n'));
    auto& editor = driver.widget<QPlainTextEdit>("source");
    editor.verticalScrollBar()->setValue(305);
    editor.viewport()->repaint(); // This colours the lines that have come into view.
    clickWord(driver, "%ra =");
    CHECK(driver.workspace().result().subjectName == "%ra");
}

} // namespace warplens
