#include "app/editor/line_margin.hpp"
#include "app/editor/source_editor.hpp"
#include "app/model/workspace.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QTest>

namespace warplens {
namespace {

void clickRemark(const WindowDriver& driver, int line) {
    auto& editor = driver.widget<SourceEditor>("source");
    editor.revealLine(line);
    editor.forEachVisibleLine([&](int visible, const QRectF& place) {
        if (visible == line) {
            QTest::mouseClick(&driver.widget<LineMargin>("lineRemarks"), Qt::LeftButton, {},
                              {5, static_cast<int>(place.top()) + 4});
        }
    });
}

} // namespace

TEST_CASE("a click beside a Triton module's line opens Banks or Compare", "[window]") {
    const WindowDriver driver;
    driver.replaceSource(contentsOf(QString::fromStdString(sourcePath("examples/matmul.ttgir"))));
    CHECK(driver.workspace().figure()->title == "%acc · 64x64xf32 nvidia_mma");
    clickRemark(driver, 15);
    CHECK(driver.workspace().figure()->title == "load %ra: 4-way conflict");
    driver.click("copyPython");
    CHECK(QGuiApplication::clipboard()->text() ==
          "gl.SwizzledSharedLayout(vec=8, per_phase=2, max_phase=4, order=[1, 0])");
    clickRemark(driver, 19);
    CHECK(driver.workspace().figure()->title == "%half to %c: needs shared memory");
}

TEST_CASE("a Gluon layout takes its shape from a field, and from --shape", "[window]") {
    const std::string layout = "gl.BlockedLayout([1, 2], [8, 4], [1, 1], [1, 0])";
    const WindowDriver driver;
    driver.replaceSource(layout);
    CHECK(driver.workspace().figure()->grids.at(0).extent == Extent{8, 8});
    driver.type("field tensor_shape", "16x4");
    CHECK(driver.workspace().figure()->grids.at(0).extent == Extent{16, 4});
    CHECK_CONTAINS(runWarplens({"show", layout, "--shape", "16x4", "--json"}).out,
                   R"("bases":{"register":[[0,1],[8,0]],"lane":[[0,2],[0,0],[1,0],[2,0],[4,0]],"warp":[],"block":[]})");
}

TEST_CASE("costs counts no banks for one of AMD's architectures") {
    const Outcome outcome = runWarplens({"costs", sourcePath("examples/matmul.ttgir"), "--arch", "rdna4"});
    CHECK_CONTAINS(outcome.out, "%ra: not counted");
    CHECK_CONTAINS(outcome.out, "cannot be counted for AMD's rdna4");
    CHECK_CONTAINS(outcome.out, "%c: shared memory");
}

} // namespace warplens
