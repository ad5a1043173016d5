// Verifying in the window: the route, the worker's settings, the whole catalogue and reports.

#include "app/platform/files/files.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/probe_cases.hpp"

#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeWidget>

namespace warplens {
namespace {

void toggleInRoute(const WindowDriver& driver, const QString& name) {
    QMenu* const menu = driver.widget<QPushButton>("route").menu();
    menu->popup({});
    const QList<QAction*> actions = menu->actions();
    const auto action = std::ranges::find(actions, name, &QAction::text);
    REQUIRE(action != actions.end());
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*action).center());
    static_cast<void>(driver.workspace());
}

void chooseRoute(const WindowDriver& driver) {
    driver.replaceSource(stagedSource);
    for (const char* const name : {"smem", "load", "readA", "readB"}) {
        toggleInRoute(driver, name);
    }
}

bool comesToSay(const QWidget& dialog, const char* label, const char* words) {
    return QTest::qWaitFor([&] { return dialog.findChild<QLabel*>(label)->text().contains(words); }, 200'000);
}

} // namespace

TEST_CASE("a route is chosen from the source's names, is saved, and says when it does not fit", "[window]") {
    const WindowDriver driver;
    chooseRoute(driver);
    CHECK(driver.textOf("route") == "Through smem, load, readA, readB");
    const Document saved = openBytes(toJson(driver.workspace().document())).document;
    CHECK(saved.recipe.route == RouteText{{"smem"}, {"load", "readA", "readB"}});

    toggleInRoute(driver, "smem");
    CHECK_CONTAINS(driver.textOf("verdict"), "a copy needs a shared-memory layout");
}

TEST_CASE("on a GPU, the verify button sends the data through the route", "[gpu][window]") {
    const std::string device = requireRealGpu();
    const WindowDriver driver("");
    chooseRoute(driver);
    driver.verify();
    CHECK_CONTAINS(driver.textOf("verdict"), "Measured now on " + device + ": every cell confirmed");
    CHECK_CONTAINS(driver.textOf("verdict"), "out by ldmatrix");
    if (const QString folder = qEnvironmentVariable("WARPLENS_TEST_PICTURES"); !folder.isEmpty()) {
        CHECK(driver.window().grab().save(folder + "/route.png"));
    }
    toggleInRoute(driver, "readB");
    CHECK_FALSE(driver.workspace().view().evidence);
}

TEST_CASE("the worker and its GPU are chosen in a dialog, and remembered", "[window]") {
    const QTemporaryDir home;
    const std::string command = mockWorker("two");
    {
        const WindowDriver driver("", home.path());
        withDialogs([&] { driver.choose("Worker and Device…"); }, {[&](QWidget& dialog) {
                        dialog.findChild<QLineEdit*>("workerCommand")->setText(QString::fromStdString(command));
                        QTest::mouseClick(dialog.findChild<QPushButton*>("findDevices"), Qt::LeftButton);
                        REQUIRE(comesToSay(dialog, "workerStatus", "CUDA 13.0"));
                        QTest::keyClick(dialog.findChild<QComboBox*>("device"), Qt::Key_Down);
                        QTest::keyClick(&dialog, Qt::Key_Return);
                    }});
    }
    const WindowDriver driver("", home.path());
    driver.verify();
    CHECK_CONTAINS(driver.textOf("verdict"), "is sm_75");
}

TEST_CASE("a document cannot name a worker") {
    const QTemporaryDir folder;
    const std::string trap = "touch " + folder.filePath("ran").toStdString();
    const std::string path = folder.filePath("a.warplens").toStdString();
    writeFile(path,
              R"({"format": "warplens", "version": 1, "source": ")" + f16Atom + R"(", "worker": ")" + trap + "\"}");
    CHECK(runWarplens({"verify", path}).code != 2);
    CHECK_FALSE(QFile::exists(folder.filePath("ran")));
}

TEST_CASE("a report lists every difference, and the whole catalogue runs with its progress shown", "[window]") {
    const QTemporaryDir folder;
    const WindowDriver driver(mockWorker("turing"));
    driver.replaceSource(swappedBlock);
    driver.verify();
    withDialogs([&] { driver.choose("Save Report…"); }, {naming(folder.filePath("one.json"))});
    const Row report = flattened(contentsOf(folder.filePath("one.json")));
    CHECK(report.at("source") == "recorded");
    CHECK(report.at("results/0/differences/127/grid") == "A");

    withDialogs([&] { driver.choose("Verify All Atoms…"); }, {[](QWidget& dialog) {
                    REQUIRE(comesToSay(dialog, "allStatus", "Measured now on Mock <GPU> & Co"));
                    CHECK(dialog.findChild<QProgressBar*>("allProgress")->value() == std::ssize(catalogue().entries()));
                    CHECK(dialog.findChild<QTreeWidget*>("allExceptions")->topLevelItemCount() > 2112);
                    CHECK(dialog.findChild<QPushButton*>("saveAll")->isEnabled());
                    dialog.close();
                }});
}

} // namespace warplens
