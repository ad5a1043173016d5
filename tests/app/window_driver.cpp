#include "tests/app/window_driver.hpp"

#include "core/base/examples.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QStatusBar>
#include <QTest>
#include <QTextDocumentFragment>

namespace warplens {
namespace {

Workspace& opened(Workspace& workspace) {
    startApplication();
    workspace.setSource(builtInExamples().front().source);
    return workspace;
}

} // namespace

WindowDriver::WindowDriver(const std::string& workerCommand)
    : m_workspace(catalogue()), m_window(opened(m_workspace), {workerCommand}) {
    m_window.resize(1500, 980);
    m_window.show();
    REQUIRE(QTest::qWaitForWindowExposed(&m_window));
}

void WindowDriver::replaceSource(const std::string& text) const {
    auto& editor = widget<QPlainTextEdit>("source");
    QApplication::clipboard()->setText(QString::fromStdString(text));
    QTest::keyClick(&editor, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&editor, Qt::Key_V, Qt::ControlModifier);
    QApplication::processEvents();
}

void WindowDriver::click(const char* button) const {
    QTest::mouseClick(&widget<QPushButton>(button), Qt::LeftButton);
}

QPoint WindowDriver::centreOf(const std::string& cell) const {
    return widget<Canvas>().rectOfCell(parseCell(*m_workspace.figure(), cell)).center().toPoint();
}

void WindowDriver::clickCell(const std::string& cell) const {
    QTest::mouseClick(&widget<Canvas>(), Qt::LeftButton, {}, centreOf(cell));
}

void WindowDriver::hoverCell(const std::string& cell) const {
    QTest::mouseMove(m_window.windowHandle(), widget<Canvas>().mapTo(&m_window, centreOf(cell)));
}

void WindowDriver::verify() const {
    click("verify");
    REQUIRE(QTest::qWaitFor([&] { return textOf("verify") != "Cancel"; }, 100'000));
    QApplication::processEvents();
}

QRgb WindowDriver::colourOf(const std::string& cell) const {
    auto& canvas = widget<Canvas>();
    const QImage picture = canvas.grab().toImage();
    const QPointF corner = canvas.rectOfCell(parseCell(*m_workspace.figure(), cell)).topLeft() + QPointF(1, 1);
    return picture.pixel((corner * picture.devicePixelRatio()).toPoint()) & RGB_MASK;
}

std::string WindowDriver::textOf(const char* name) const {
    const auto& found = widget<QWidget>(name);
    if (const auto* pane = qobject_cast<const QTextEdit*>(&found)) {
        return pane->toPlainText().toStdString();
    }
    const auto* const label = qobject_cast<const QLabel*>(&found);
    const QString text = found.property(found.inherits("QPlainTextEdit") ? "plainText" : "text").toString();
    const bool isRich = label != nullptr && label->textFormat() == Qt::RichText;
    return (isRich ? QTextDocumentFragment::fromHtml(text).toPlainText() : text).toStdString();
}

std::string WindowDriver::status() const {
    return m_window.statusBar()->currentMessage().toStdString();
}

} // namespace warplens
