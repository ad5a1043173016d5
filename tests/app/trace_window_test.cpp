// Traces and lessons in the real window.

#include "app/editor/source_editor.hpp"
#include "app/panels/library/lesson_column.hpp"
#include "core/base/examples.hpp"
#include "core/base/words.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/kernel/trace/report.hpp"
#include "tests/app/kernels.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"

#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>

namespace warplens {
namespace {

void enter(const WindowDriver& window, const char* field, const std::string& text) {
    window.widget<QLineEdit>(field).selectAll();
    window.type(field, text);
    QTest::keyClick(&window.widget<QLineEdit>(field), Qt::Key_Return);
}

void keepPicture(const WindowDriver& window, const std::string& name) {
    if (const QString folder = qEnvironmentVariable("WARPLENS_TEST_PICTURES"); !folder.isEmpty()) {
        QTest::qWait(900);
        window.window().grab().save(folder + '/' + QString::fromStdString(name) + ".png");
    }
}

std::string lessonText(const WindowDriver& window) {
    REQUIRE(QTest::qWaitFor([&] { return window.tabs().current().lesson().hasArrived(); }, 100'000));
    return window.textOf("lessonText");
}

} // namespace

TEST_CASE("an opened kernel is traced, stepped through, explained, verified and saved", "[window]") {
    requireNvrtc();
    const WindowDriver window(replaying("trace-matmul-output.gz"));
    window.tabs().openFile(QString::fromStdString(kernelPath("matmul_tiled.cu")));
    CHECK(window.workspace().figure()->lines == std::vector{12});
    window.click("nextLine");
    CHECK(window.workspace().figure()->lines == std::vector{13});
    window.clickCell("rightTile[1][2]");
    CHECK_CONTAINS(window.textOf("inspector"), "It came from right[1][2].");
    CHECK_CONTAINS(window.textOf("inspector"), "line 16: read by threads (2,0), (2,1), (2,2), (2,3).");
    window.choose("Next Barrier");
    window.choose("Next Barrier");
    CHECK_CONTAINS(window.workspace().figure()->subtitle, "from the barrier on line 14 to the barrier on line 17");
    window.tabs().current().workspace().pointAt(window.workspace().source().find("product[row"));
    window.clickCell("product[0][1]");
    CHECK_CONTAINS(window.textOf("inspector"), "holds 121");
    window.verify();
    CHECK_CONTAINS(window.textOf("verdict"), "1600 addresses and 192 final values are as traced");
    window.click("previousLine");
    CHECK(window.workspace().view().evidence);

    enter(window, "argument-product", "float[4,8]");
    CHECK_FALSE(window.workspace().view().evidence);
    auto& findings = window.widget<QListWidget>("findings");
    QTest::mouseClick(findings.viewport(), Qt::LeftButton, {}, findings.visualItemRect(findings.item(0)).center());
    CHECK(window.workspace().figure()->title == "matmul_tiled, block (0,1)");

    const QTemporaryDir folder;
    const QString path = folder.filePath("saved.warplens");
    window.tabs().current().file().save(path);
    CHECK_CONTAINS(runTrace({path.toStdString()}).out, "line 19, out-of-bounds");
    CHECK_CONTAINS(runWarplens({"export", path.toStdString(), "--thread", "5", "-o", "-", "--format", "svg"}).out,
                   "matmul_tiled, block (0,1)");
}

TEST_CASE("a template is traced from its card, watched, reshaped and shown on its banks", "[window]") {
    requireNvrtc();
    const WindowDriver window;
    window.replaceSource("template <int STRIDE> __global__ void k(float* a) {\n"
                         "  __shared__ volatile float s[32 * STRIDE];\n"
                         "  int lane = threadIdx.x;\n"
                         "  s[lane * STRIDE + 1] = a[lane + 1];\n}");
    CHECK(window.widget<QLineEdit>("template-STRIDE").property("needed").toBool());
    enter(window, "template-STRIDE", "4");
    enter(window, "block", "32");
    CHECK(window.widget<QLineEdit>("argument-a").placeholderText() == "float[32]");
    CHECK_CONTAINS(window.widget<QListWidget>("findings").item(0)->text().toStdString(),
                   "Line 4 (guessed launch), out-of-bounds");
    window.clickCell("a[6]");
    const QString watched = QString::fromStdString(window.textOf("variables")).replace(QChar::Nbsp, ' ');
    CHECK_CONTAINS(watched.toStdString(), "s[5 * 4 + 1] → s[21] = 7");
    CHECK_CONTAINS(watched.toStdString(), "lane=5");

    window.click("traceShapes");
    enter(window, "shape-s", "8x16");
    CHECK(window.workspace().figure()->grids.back().extent == Extent{8, 16});
    window.widget<QWidget>("shapesPopover").hide();

    window.widget<SourceEditor>("source").forEachVisibleLine([&](int line, const QRectF& place) {
        if (line == 4) {
            QTest::mouseClick(&window.widget<QWidget>("lineRemarks"), Qt::LeftButton, {},
                              {20, qRound(place.center().y())});
        }
    });
    CHECK(window.workspace().figure()->title == "Line 4 writes s: 4 wavefronts where 1 would do");
}

TEST_CASE("each example of a trace opens with a picture", "[window]") {
    requireNvrtc();
    const WindowDriver window;
    std::vector<std::string> titles;
    for (const Example& example : builtInExamples()) {
        if (example.view == "trace") {
            window.tabs().add({{{example.source}}});
            REQUIRE(window.workspace().figure());
            titles.push_back(window.workspace().figure()->title);
        }
    }
    CHECK(titles == std::vector<std::string>{"matmul, block (0,0)", "reverse, block 0"});
}

TEST_CASE("a compiler's errors are underlined, and a long trace can be cancelled", "[window]") {
    requireNvrtc();
    const WindowDriver window;
    const std::string start = "__global__ void k(volatile int* a) {\n";
    window.replaceSource(start + "a[0] = SIZE;\na[1] = STEP;\n}");
    auto& errors = window.widget<QListWidget>("findings");
    REQUIRE(errors.count() == 2);
    CHECK_CONTAINS(errors.item(0)->text().toStdString(), R"(Line 2: identifier "SIZE" is undefined)");
    const auto& editor = window.widget<QPlainTextEdit>("source");
    CHECK(editor.extraSelections().at(0).cursor.selectedText() == "SIZE");
    CHECK(editor.extraSelections().at(1).cursor.selectedText() == "STEP");
    QTest::mouseClick(errors.viewport(), Qt::LeftButton, {}, errors.visualItemRect(errors.item(1)).center());
    CHECK(editor.textCursor().selectedText() == "STEP");
    enter(window, "definitions", "SIZE=3 STEP=1");
    CHECK_FALSE(window.workspace().error());

    auto& cancel = window.widget<QWidget>("cancelTrace");
    Workspace& workspace = window.tabs().current().workspace();
    workspace.setSource(start + "for (int i = 0; i != -1; i += 2) {}\n}");
    TracePlan plan = workspace.recipe().plan;
    plan.maxSteps = 1'000'000'000'000;
    workspace.setPlan(plan, {});
    REQUIRE(QTest::qWaitFor([&] { return cancel.isVisible(); }, 100'000));
    QTest::mouseClick(&cancel, Qt::LeftButton);
    CHECK_CONTAINS(window.textOf("problems"), "cancelled");
}

TEST_CASE("a document of three launches opens with the right sums", "[window]") {
    requireNvrtc();
    const WindowDriver window;
    window.tabs().openFile(QString::fromStdString(sourcePath("tests/data/scan.warplens")));
    CHECK(window.workspace().figure()->title == "add_sums, block 3");
    window.clickCell("out[31]");
    CHECK_CONTAINS(window.textOf("inspector"), "holds " + std::to_string(4 * 28 + 10));
    CHECK_FALSE(window.tabs().current().file().isModified());
}

TEST_CASE("every step of every lesson draws its view, and takes each of its numbers from that", "[window]") {
    requireNvrtc();
    const WindowDriver window;
    for (int number = 1; const Lesson& lesson : builtInLessons()) {
        window.choose(QString::fromStdString(lesson.title));
        for (int place = 1; const LessonStep& step : lesson.steps) {
            CAPTURE(lesson.title, place);
            CHECK(std::ranges::none_of(step.text, isDigit));
            const QString text = QString::fromStdString(lessonText(window));
            CAPTURE(text.toStdString());
            CHECK_FALSE(text.contains(QRegularExpression(R"([{}]|\W\?|^$)")));
            CHECK_FALSE(window.workspace().error());
            CHECK(window.workspace().recipe().options.definitions == step.document.recipe.options.definitions);
            CHECK((step.cell.empty() || window.workspace().view().selection.cell));
            CHECK(window.canvas().isVisible() != step.showsCode);
            keepPicture(window, "lesson-" + std::to_string(number) + '-' + std::to_string(place++));
            window.click("lessonNext");
        }
        CHECK(window.tabs().current().lesson().step() == nullptr);
        ++number;
    }
    CHECK(window.tabs().count() == 1);
}

TEST_CASE("a lesson's numbers follow the reader's thread and input", "[window]") {
    requireNvrtc();
    const WindowDriver window;
    window.choose("A tiled matmul");
    window.click("lessonNext");
    CHECK_CONTAINS(lessonText(window), "= 5 × 8 + 1 × 4 + 2 = 46.");
    window.clickCell("tileA[3][0]");
    CHECK_CONTAINS(lessonText(window), "= 7 × 8 + 1 × 4 + 0 = 60.");
    for (int step = 2; step < 6; ++step) {
        window.click("lessonNext");
    }
    CHECK_CONTAINS(lessonText(window), "is read 4 times from shared memory"); // A tile's row has four threads.
    window.choose("The naive prefix scan");
    CHECK_CONTAINS(lessonText(window), "becomes 0 3 4 11 11 15 16 22.");
    enter(window, "argument-in", "int[8]:1");
    CHECK_CONTAINS(lessonText(window), "becomes 0 1 2 3 4 5 6 7.");
}

TEST_CASE("a line of the code pane lights up its lines of the next stage", "[window]") {
    requireNvrtc();
    const WindowDriver window;
    window.replaceSource("__global__ void k(float* a, int* b) {\n  a[0] = a[1] * a[2];\n  b[0] = b[1] ^ b[2];\n}");
    window.choose("Code");
    auto& ptx = window.widget<QPlainTextEdit>("ptx");
    REQUIRE(QTest::qWaitFor([&] { return ptx.toPlainText().contains("xor"); }, 100'000));
    REQUIRE(window.widget<QPlainTextEdit>("cuda").find("b[0]"));
    std::string lit;
    for (const QTextEdit::ExtraSelection& mark : ptx.extraSelections()) {
        lit += mark.cursor.selectedText().toStdString();
    }
    CHECK_CONTAINS(lit, "xor.b32");
    CHECK_FALSE(contains(lit, "mul.f32"));
}

} // namespace warplens
