#include "tests/app/window_driver.hpp"

#include "core/base/examples.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QStatusBar>
#include <QTest>
#include <QTextDocumentFragment>

namespace warplens {

WindowDriver::WindowDriver(const std::string& workerCommand, const QString& home) {
    startApplication();
    if (!home.isEmpty()) {
        m_preferences = Preferences(home + "/settings.ini", home + "/recovery");
    }
    m_window = std::make_unique<MainWindow>(catalogue(), m_preferences,
                                            workerCommand.empty() ? storedWorkerOptions(m_preferences)
                                                                  : WorkerOptions{workerCommand});
    tabs().recover();
    if (tabs().count() == 0) {
        tabs().add({{{builtInExamples().front().source}}}).welcome();
    }
    if (!home.isEmpty()) {
        m_window->restoreLayout();
    }
    m_window->show();
    REQUIRE(QTest::qWaitForWindowExposed(m_window.get()));
    settle();
}

void WindowDriver::settle() const {
    REQUIRE(QTest::qWaitFor([&] { return tabs().current().workspace().isAtRest(); }, 100'000));
    QApplication::processEvents();
}

QWidget* WindowDriver::find(const char* name) const {
    settle();
    const Tab& tab = tabs().current();
    for (const QWidget* parent : std::initializer_list<const QWidget*>{&tab, m_window.get()}) {
        if (auto* const found = parent->findChild<QWidget*>(name)) {
            return found;
        }
    }
    return nullptr;
}

const Workspace& WindowDriver::workspace() const {
    settle();
    return tabs().current().workspace();
}

Canvas& WindowDriver::canvas() const {
    return widget<Canvas>("figure");
}

void WindowDriver::replaceSource(const std::string& text) const {
    auto& editor = widget<QPlainTextEdit>("source");
    QApplication::clipboard()->setText(QString::fromStdString(text));
    QTest::keyClick(&editor, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&editor, Qt::Key_V, Qt::ControlModifier);
    settle();
}

void WindowDriver::type(const char* field, const std::string& text) const {
    for (const char key : text) {
        QTest::keyClick(&widget<QWidget>(field), key);
    }
    settle();
}

void WindowDriver::click(const char* button) const {
    QTest::mouseClick(&widget<QWidget>(button), Qt::LeftButton);
}

void WindowDriver::choose(const QString& action) const {
    settle();
    for (QAction* candidate : m_window->findChildren<QAction*>()) {
        if (candidate->text().remove('&') == action) {
            REQUIRE(candidate->isEnabled());
            candidate->trigger();
            return;
        }
    }
    FAIL("no menu has " + action.toStdString());
}

QPoint WindowDriver::centreOf(const std::string& cell) const {
    return canvas().rectOfCell(parseCell(*workspace().figure(), cell)).center().toPoint();
}

void WindowDriver::clickCell(const std::string& cell) const {
    QTest::mouseClick(&canvas(), Qt::LeftButton, {}, centreOf(cell));
}

void WindowDriver::hoverCell(const std::string& cell) const {
    QTest::mouseMove(m_window->windowHandle(), canvas().mapTo(m_window.get(), centreOf(cell)));
}

void WindowDriver::verify() const {
    click("verify");
    REQUIRE(QTest::qWaitFor([&] { return textOf("verify") != "Cancel"; }, 100'000));
    QApplication::processEvents();
}

QRgb WindowDriver::colourOf(const std::string& cell) const {
    const QImage picture = canvas().grab().toImage();
    const QPointF corner = canvas().rectOfCell(parseCell(*workspace().figure(), cell)).topLeft() + QPointF(1, 1);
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
    return m_window->statusBar()->currentMessage().toStdString();
}

void withDialogs(const std::function<void()>& action, const std::vector<Reply>& replies) {
    std::size_t used = 0;
    QTimer watch;
    QObject::connect(&watch, &QTimer::timeout, [&] {
        QWidget* const dialog = QApplication::activeModalWidget();
        if (dialog == nullptr || dialog->property("isAnswered").toBool()) {
            return;
        }
        dialog->setProperty("isAnswered", true);
        // Outside this timer's slot, so that a reply can open a further dialog.
        QTimer::singleShot(0, dialog, [dialog, &replies, next = used++] {
            if (next < replies.size()) {
                replies[next](*dialog);
            } else {
                dialog->close();
            }
        });
    });
    watch.start(5);
    action();
    CHECK(used == replies.size());
}

Reply naming(const QString& path) {
    return [path](QWidget& dialog) {
        auto* const name = dialog.findChild<QLineEdit*>("fileNameEdit");
        name->setText(path);
        QTest::keyClick(name, Qt::Key_Return);
    };
}

Reply answering(const std::string& words, int button) {
    return [words, button](QWidget& dialog) {
        const auto& box = dynamic_cast<QMessageBox&>(dialog);
        CHECK_CONTAINS(box.text().toStdString(), words);
        box.button(static_cast<QMessageBox::StandardButton>(button))->click();
    };
}

} // namespace warplens
