// `banks` and `compare`, their modes in the window, and timing on a GPU.

#include "app/platform/files/files.hpp"
#include "app/platform/process/warm_worker.hpp"
#include "core/views/view_table.hpp"
#include "gpu/verify/timing_claim.hpp"
#include "tests/app/kernels.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/banks.hpp"
#include "tests/support/catch.hpp"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLineEdit>
#include <QSpinBox>
#include <QTabBar>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeWidget>

namespace warplens {
namespace {

Outcome runBanks(const std::string& smem, const std::vector<std::string>& more = {}) {
    std::vector<std::string> arguments{"banks", conflictSource, "--smem", smem, "--copy", "g2s", "--copy", "s2r"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return runWarplens(arguments);
}

/// `tests/data/timing-output.gz` has a GPU's answers to these, in order.
void checkTimings(const std::string& workerCommand) {
    startApplication();
    WarmWorker worker;
    const auto measure = [&](const Claim& claim) {
        return worker.verify({&claim, 1}, {workerCommand}).verdicts.front().evidence.value();
    };
    CHECK(measure(timingClaim(reportOf(banksOn("sA")))).matches);

    const Evidence fixed = measure(timingClaim(reportOf(banksOn("sA", {"g2s", "s2r"}, true))));
    CHECK(fixed.timings.size() == std::size_t{3} * (32 + 64));
    for (const auto& [which, predicted, measured] : fixed.timings) {
        CHECK(std::lround(measured) == (which.layout == 0 && which.copy == 1 ? 32 : 4));
    }

    const std::vector<Row> rows = rowsOf("banks.jsonl");
    std::vector<WarpAccess> accesses(rows.size());
    std::ranges::transform(rows, accesses.begin(), [](const Row& row) { return accessOf(row); });
    const Evidence reference = measure(timingClaim(accesses));
    CHECK(reference.matches);
    CHECK(std::ssize(reference.timings) == std::ranges::count_if(accesses, &WarpAccess::isFullWarp));
    for (const auto& [which, predicted, measured] : reference.timings) {
        const Row& row = rows[which.instruction];
        CAPTURE(row.at("op"), row.at("bytes"), row.at("pattern"), measured);
        CHECK(std::lround(measured) == std::stol(row.at("wavefronts")));
    }
}

void chooseView(const WindowDriver& driver, std::string_view view) {
    auto& tabs = driver.widget<QTabBar>("modes");
    QTest::mouseClick(
        &tabs, Qt::LeftButton, {},
        tabs.tabRect(static_cast<int>(std::ranges::find(viewTypes(), view, &ViewType::name) - viewTypes().begin()))
            .center());
    static_cast<void>(driver.workspace());
}

void clickRow(const WindowDriver& driver, const char* name, int row, int x) {
    const auto& list = driver.widget<QTreeWidget>(name);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                      {x, list.visualItemRect(list.topLevelItem(row)).center().y()});
    static_cast<void>(driver.workspace());
}

void checkMeasuredInWindow(const WindowDriver& driver) {
    driver.replaceSource(conflictSource);
    chooseView(driver, "banks");
    driver.verify();
    CHECK_CONTAINS(driver.textOf("verdict"), "as predicted for 96 of 96 instructions");
    CHECK_CONTAINS(driver.textOf("verdict"), " wavefronts measured, 32 predicted");
    clickRow(driver, "writers", 0, 60);
    CHECK_CONTAINS(driver.textOf("verdict"), " wavefronts measured, 4 predicted");
}

} // namespace

TEST_CASE("on a GPU, timing gives the wavefronts of the model and of Nsight Compute", "[gpu][window]") {
    static_cast<void>(requireRealGpu());
    const std::string kept = qEnvironmentVariable("WARPLENS_TEST_PICTURES").toStdString();
    const std::string probe = besideTests("warplens-probe");
    checkTimings(kept.empty() ? "" : R"(sh -c '"$0" | tee "$1"' ')" + probe + "' '" + kept + "/timing-output'");
    checkMeasuredInWindow(WindowDriver(""));
}

TEST_CASE("what a GPU timed confirms its own layout, and refutes the prediction for another", "[window]") {
    checkTimings(replaying("timing-output.gz"));
    checkMeasuredInWindow(WindowDriver(replaying("timing-output.gz")));
    const Outcome right = runBanks("sA", {"--verify", "--worker", replaying("timing-output.gz")});
    CHECK(right.code == 0);
    CHECK_CONTAINS(right.out, "On the GPU: 31.9 wavefronts measured, 32 predicted.");
    const Outcome wrong = runBanks(swizzledTile, {"--verify", "--json", "--worker", replaying("timing-output.gz")});
    CHECK(wrong.code == 1);
    CHECK(flattened(wrong.out).at("status") == "mismatch");
}

TEST_CASE("banks prints the cost of one instruction") {
    std::string addresses = "-1";
    for (int lane = 1; lane < warpSize; ++lane) {
        addresses += "," + std::to_string(16 * lane);
    }
    const std::vector<std::string> arguments{"banks", "--op", "st", "--bytes", "8", "--addresses", addresses};
    CHECK_CONTAINS(runWarplens(arguments).out, "Phase 1: lanes 16, 24 need 2 different words in each of banks 0–1.");
    std::vector<std::string> asJson = arguments;
    asJson.emplace_back("--json");
    const Row json = flattened(runWarplens(asJson).out);
    CHECK(json.at("wavefronts") == "4");
    CHECK(json.at("ideal") == "2");
    asJson.emplace_back("--verify");
    const Outcome untimed = runWarplens(asJson);
    CHECK(untimed.code == 3);
    CHECK_CONTAINS(untimed.err, "inactive lanes");
}

TEST_CASE("banks lists fixes that --smem takes back, and exits with 0 whatever it finds") {
    const Outcome found = runBanks("sA", {"--fix", "--json", "--gmem", "(128,64):(4100,1)"});
    CHECK(found.code == 0);
    const Row json = flattened(found.out);
    CHECK(json.at("copies/1/wavefronts") == "32");
    CHECK(json.at("copies/1/ideal") == "4");
    CHECK(json.at("copies/0/global/widest_vector/stride") == "4100");
    CHECK(json.at("fixes/0/extra_bytes") == "0");
    CHECK(flattened(runBanks(json.at("fixes/0/smem"), {"--json"}).out).at("copies/1/wavefronts") == "4");
    CHECK(runBanks("sA", {"--verify", "--worker", "/no/worker"}).code == 3);
    for (const Outcome& refused : {runBanks("nothing"), runBanks("sA", {"--smem", "sA"}), runWarplens({"banks"}),
                                   runWarplens({"banks", conflictSource, "--smem", "sA"})}) {
        CHECK(refused.code == 2);
        CHECK(refused.out.empty());
    }
}

TEST_CASE("compare prints a verdict and a map") {
    const Outcome outcome = runWarplens({"compare", conflictSource, "--from", "mma:C", "--to", "mma:A", "--json"});
    CHECK(outcome.code == 0);
    CHECK(flattened(outcome.out).at("verdict") == "shared-memory");
    CHECK_CONTAINS(runWarplens({"compare", conflictSource, "--from", "mma:C", "--to", "mma:A", "--thread", "0"}).out,
                   "a2.lo ← c0 of T64, by shared memory");
    CHECK(runWarplens({"compare", conflictSource, "--from", "mma:C"}).code == 2);
}

TEST_CASE("an exported view opens as that view") {
    const QTemporaryDir folder;
    const std::string path = folder.filePath("banks.svg").toStdString();
    CHECK(runWarplens({"export", conflictSource, "--smem", "sA", "--copy", "s2r", "--preview", "1", "--step", "0,1,2",
                       "--source", "-o", path})
              .code == 0);
    CHECK_CONTAINS(runWarplens({"show", path}).out,
                   "from " + swizzledTile + "\nIn warp 1, instruction 2: 4 wavefronts");
    CHECK_CONTAINS(runWarplens({"banks", path}).out, "reads: 8-way conflict");
    CHECK_CONTAINS(runWarplens({"show", path, "--select", "mma"}).out, "Tiled MMA");
    CHECK_CONTAINS(runWarplens({"show", path, "--step", "0,4"}).err, "there is no warp 4; they run from 0 to 3");
}

TEST_CASE("in the window, a conflict is stepped through, fixed, and the fix copied", "[window]") {
    const WindowDriver driver;
    driver.replaceSource(conflictSource);
    chooseView(driver, "banks");
    const auto title = [&] { return driver.workspace().figure()->title; };
    CHECK(title() == "s2r: 8-way conflict");
    driver.hoverCell("Banks:3,0");
    CHECK_CONTAINS(driver.status(), "lane 3 (T3 V0) → (row 3, col 0) → byte 384");

    const QRgb lit = driver.colourOf("Tile:8,0");
    QTest::keyClick(&driver.widget<QSpinBox>("stepPhase"), Qt::Key_Up);
    CHECK(driver.colourOf("Tile:8,0") != lit);
    QTest::keyClick(&driver.widget<QSpinBox>("stepInstruction"), Qt::Key_Up);
    CHECK(driver.workspace().figure()->grids[1].origin == Cell{32, 0});

    driver.click("findFix");
    CHECK_CONTAINS(driver.workspace().figure()->subtitle, swizzledTile);
    clickRow(driver, "fixes", 2, 60);
    CHECK(title() == "Preview of stride 64 → 72 · s2r: no conflict");
    driver.click("copyPython");
    CHECK(QGuiApplication::clipboard()->text() == "cute.make_layout((128, 64), stride=(72, 1))");

    clickRow(driver, "readers", 0, 8);
    CHECK(title() == "g2s: no conflict");
    CHECK_CONTAINS(driver.textOf("fixRemark"), "has no bank conflict");
    QLineEdit* const layout = driver.widget<QComboBox>("smem").lineEdit();
    layout->selectAll();
    QTest::keyClicks(layout, "(128,64):(1,128)\r");
    CHECK_CONTAINS(driver.workspace().error().value().message, "the stride 128 of mode 1 separates them");

    chooseView(driver, "figure");
    CHECK(title() == "Tiled copy 32×16");
}

TEST_CASE("a header's conflict is found and fixed by clicks alone, and Undo takes the fix out", "[window]") {
    const WindowDriver driver;
    driver.replaceSource(unswizzledTraits);
    chooseView(driver, "banks");
    driver.type("field kRows", "64");
    const auto title = [&] { return driver.workspace().figure()->title; };
    CHECK(title() == "ReadAtom for TiledMma:A: 8-way conflict");
    driver.click("findFix");
    driver.click("applyFix");
    CHECK(driver.workspace().source() == replaced(unswizzledTraits, "kSwizzle = 0", "kSwizzle = 3"));
    CHECK(title() == "ReadAtom for TiledMma:A: no conflict");
    driver.choose("Undo");
    CHECK(driver.workspace().source() == unswizzledTraits);
    CHECK(title() == "ReadAtom for TiledMma:A: 8-way conflict");
}

TEST_CASE("in the window, a comparison follows the source and the selected thread", "[window]") {
    const WindowDriver driver;
    driver.replaceSource(conflictSource);
    chooseView(driver, "compare");
    CHECK(driver.textOf("handoverVerdict") == "shared-memory");
    driver.clickCell("From:1,2");
    CHECK(driver.textOf("mapTitle") == "The registers of T5");
    CHECK(driver.widget<QTreeWidget>("map").topLevelItem(4)->text(0) == "a2.lo ← c0 of T69");
    driver.replaceSource(replaced(conflictSource, "_2,_2,_1", "_4,_1,_1"));
    CHECK(driver.textOf("handoverVerdict") == "same-thread");
}

} // namespace warplens
