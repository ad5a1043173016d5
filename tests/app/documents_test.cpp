#include "app/platform/files/files.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QApplication>
#include <QDirIterator>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QTemporaryDir>
#include <QTest>

namespace warplens {
namespace {

const std::string newerDocument = R"({"format": "warplens", "version": 99, "source": "8:1"})";

QString written(const QTemporaryDir& folder, const QString& name, const std::string& bytes) {
    writeFile(folder.filePath(name).toStdString(), bytes);
    return folder.filePath(name);
}

int documentsUnder(const QString& folder) {
    int count = 0;
    for (QDirIterator files(folder, {"*.warplens"}, QDir::Files, QDirIterator::Subdirectories); files.hasNext();
         files.next()) {
        ++count;
    }
    return count;
}

} // namespace

TEST_CASE("a saved document opens with its source, view and pinned figure, and is a recent file", "[window]") {
    const QTemporaryDir folder;
    const QString path = folder.filePath("R&D <b>.warplens");
    Document saved;
    {
        const WindowDriver driver("", folder.path());
        driver.click("pin");
        driver.replaceSource(swappedBlock);
        driver.type("focus", "0-3");
        driver.choose("Register");
        driver.clickCell("A:1,9");
        driver.choose("Zoom In");
        CHECK(driver.window().isWindowModified());
        withDialogs([&] { driver.choose("Save"); }, {naming(folder.filePath("R&D <b>"))});
        CHECK_FALSE(driver.window().isWindowModified());
        CHECK(driver.tabs().tabText(0) == "R&&D <b>.warplens");
        CHECK_CONTAINS(driver.tabs().tabToolTip(0).toStdString(), "R&amp;D &lt;b&gt;");
        saved = driver.workspace().document();
        driver.choose("Close Tab");
        CHECK(driver.window().close());
    }
    const WindowDriver driver("", folder.path());
    auto& recent = driver.widget<QMenu>("recent");
    Q_EMIT recent.aboutToShow();
    recent.actions().front()->trigger();
    Document opened = driver.workspace().document();
    CHECK(opened.viewpoint.value().col == saved.viewpoint.value().col);
    opened.viewpoint = saved.viewpoint; // The canvas has another size now.
    opened.recipe.plan.access = opened.pinned.value().plan.access = {};
    CHECK(opened == saved);
    CHECK(opened.pinned.value().source == f16Block);
    CHECK(driver.tabs().count() == 1); // It takes the place of the untouched sample.
    CHECK_FALSE(driver.window().isWindowModified());
}

TEST_CASE("closing asks about unsaved work that cannot be kept, and each tab has its own", "[window]") {
    const WindowDriver driver;
    driver.choose("New Tab");
    CHECK(driver.textOf("problems").empty());
    driver.replaceSource("8:1");
    driver.choose("Next Tab");
    CHECK(driver.textOf("source") == f16Block);
    withDialogs([&] { CHECK_FALSE(driver.window().close()); }, {answering("Save the changes", QMessageBox::Cancel)});
    CHECK(driver.textOf("source") == "8:1");
    withDialogs([&] { driver.choose("Close Tab"); }, {answering("Save the changes", QMessageBox::Discard)});
    driver.choose("Close Tab");
    CHECK(driver.tabs().count() == 1);
    CHECK(driver.textOf("source").empty());
}

TEST_CASE("a file from a newer version is neither opened nor overwritten", "[window]") {
    const QTemporaryDir folder;
    const WindowDriver driver;
    const QString newer = written(folder, "newer.warplens", newerDocument);
    withDialogs([&] { driver.tabs().openFile(newer); }, {answering("format version 99", QMessageBox::Ok)});
    CHECK(driver.tabs().count() == 1);

    const QString path = written(folder, "mine.warplens", toJson({{"4:1"}}));
    driver.tabs().openFile(path);
    written(folder, "mine.warplens", newerDocument);
    REQUIRE(QTest::qWaitFor([&] { return contains(driver.textOf("noticeText"), "cannot be reloaded"); }));
    withDialogs([&] { driver.choose("Save"); }, {answering("a newer warplens", QMessageBox::Ok)});
    CHECK(contentsOf(newer) == newerDocument);
    CHECK(contentsOf(path) == newerDocument);
    CHECK(driver.textOf("source") == "4:1");
}

TEST_CASE("a dropped file follows the disk until it is edited, and is never written", "[window]") {
    const QTemporaryDir folder;
    const WindowDriver driver;
    const QString path = written(folder, "kernel.h", "4:1\r\n");
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(path)});
    // Newer versions of Qt deprecate the constructor that older ones have.
    using Position = std::conditional_t<std::is_constructible_v<QDragEnterEvent, QPointF, Qt::DropActions, QMimeData*,
                                                                Qt::MouseButtons, Qt::KeyboardModifiers>,
                                        QPointF, QPoint>;
    QDragEnterEvent enter(Position(400, 100), Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({400, 100}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(driver.window().windowHandle(), &enter);
    QApplication::sendEvent(driver.window().windowHandle(), &drop);
    REQUIRE(QTest::qWaitFor([&] { return driver.textOf("source") == "4:1\n"; }));
    CHECK(driver.tabs().count() == 1); // It takes the place of the untouched sample.

    for (const char* text : {"5:1", "6:1"}) {
        written(folder, "kernel.h", text);
        REQUIRE(QTest::qWaitFor([&] { return driver.textOf("source") == text; }));
        CHECK_FALSE(driver.window().isWindowModified());
    }
    QFile::remove(path);
    REQUIRE(QTest::qWaitFor([&] { return contains(driver.textOf("noticeText"), "no longer on disk"); }));
    driver.replaceSource("7:1");
    written(folder, "kernel.h", "8:1");
    REQUIRE(QTest::qWaitFor([&] { return contains(driver.textOf("noticeText"), "unsaved changes"); }));
    CHECK(driver.textOf("source") == "7:1");
    driver.click("reload");
    CHECK(driver.textOf("source") == "8:1");

    driver.choose("Undo");
    withDialogs([&] { driver.choose("Save"); }, {naming(folder.filePath("kernel"))});
    CHECK(contentsOf(path) == "8:1");
    CHECK(parseDocument(contentsOf(folder.filePath("kernel.warplens"))).recipe.source == "7:1");
}

TEST_CASE("unsaved work is back after a crash, but is not taken from a window that lives", "[window]") {
    const QTemporaryDir home;
    {
        const WindowDriver first("", home.path());
        first.replaceSource("(4,8):(1, // half-typed");
        REQUIRE(QTest::qWaitFor([&] { return documentsUnder(home.path()) == 1; }));
        CHECK(WindowDriver("", home.path()).textOf("source") == f16Block);
    } // Gone without being closed.
    const WindowDriver second("", home.path());
    CHECK(second.textOf("source") == "(4,8):(1, // half-typed");
    CHECK_CONTAINS(second.textOf("noticeText"), "recovered");
    CHECK(documentsUnder(home.path()) == 1);

    withDialogs([&] { second.choose("Close Tab"); }, {answering("Save the changes", QMessageBox::Discard)});
    CHECK(documentsUnder(home.path()) == 0);
}

TEST_CASE("quitting asks nothing, and the tabs are back at the next start", "[window]") {
    const QTemporaryDir home;
    const QTemporaryDir folder;
    const QString path = written(folder, "kernel.h", "4:1");
    {
        const WindowDriver driver("", home.path());
        driver.replaceSource("(4,N):(1,4)");
        driver.type("field N", "8");
        driver.tabs().openFile(path);
        withDialogs([&] { CHECK(driver.window().close()); }, {});
    }
    written(folder, "kernel.h", "5:1");
    const WindowDriver driver("", home.path());
    REQUIRE(driver.tabs().count() == 2);
    CHECK(driver.textOf("source") == "5:1");
    CHECK_FALSE(driver.window().isWindowModified());
    driver.choose("Next Tab");
    CHECK(driver.textOf("source") == "(4,N):(1,4)");
    CHECK(driver.textOf("field N") == "8");
    CHECK(driver.textOf("noticeText").empty());
    CHECK(driver.window().isWindowModified());
}

TEST_CASE("a save that fails says why and keeps the work unsaved", "[window]") {
    const QTemporaryDir folder;
    const WindowDriver driver;
    QDir(folder.path()).mkdir("gone");
    driver.tabs().openFile(written(folder, "gone/a.warplens", toJson({{"4:1"}})));
    driver.replaceSource("5:1");
    QDir(folder.filePath("gone")).removeRecursively();
    withDialogs([&] { driver.choose("Save"); }, {answering("cannot write", QMessageBox::Ok)});
    CHECK(driver.window().isWindowModified());
}

} // namespace warplens
