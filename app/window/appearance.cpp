#include "app/window/appearance.hpp"

#include "app/canvas/fonts.hpp"
#include "core/drawing/palette.hpp"

#include <QApplication>
#include <QIcon>
#include <QPainter>
#include <QPalette>

#include <array>

namespace warplens {
namespace {

constexpr Rgb panel = 0xF5F6F8;
constexpr Rgb rule = 0xDADEE4;

constexpr const char* styleSheet = R"(
QSplitter::handle { background: @rule; width: 1px; height: 1px; }
QMenuBar { background: @panel; border-bottom: 1px solid @rule; }
QScrollBar { background: transparent; width: 10px; height: 10px; }
QScrollBar::handle { background: #c3c9d2; border-radius: 3px; margin: 2px; min-width: 6px; min-height: 24px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QStatusBar { border-top: 1px solid @rule; color: @softInk; }
QTextBrowser, QPlainTextEdit { border: none; background: white; }
QTreeView#atoms { border: none; background: @panel; }
QTreeView#atoms::item { padding: 2px 0; }
QListView#differences { border: 1px solid @rule; }
QLineEdit#search { border: 1px solid @rule; border-radius: 5px; padding: 5px; }
QLineEdit#search:focus { border-color: @accent; }
QPushButton { padding: 5px 12px; border: 1px solid #c3c9d2; border-radius: 5px; background: white; }
QPushButton:hover, QPushButton:focus { border-color: @accent; }
QPushButton:disabled { color: @faint; border-color: @rule; }
QPushButton#verify { color: white; background: @accent; border-color: @accent; font-weight: 600; }
QPushButton#verify:hover, QPushButton#verify:focus { background: #174cb0; }
QPushButton#verify:disabled { background: @faint; border-color: @faint; }
QWidget#gpuPanel { background: @panel; border-top: 1px solid @rule; }
)";

QIcon applicationIcon() {
    constexpr auto tiles = std::to_array<Rgb>({0x77AADD, 0xEE8866, 0x44BB99, 0xEEDD88});
    QPixmap pixmap(64, 64);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    for (int tile = 0; tile < 4; ++tile) {
        painter.setBrush(QColor::fromRgb(tiles[tile]));
        painter.drawRoundedRect(2 + tile % 2 * 31, 2 + tile / 2 * 31, 29, 29, 5, 5);
    }
    painter.end();
    return pixmap;
}

} // namespace

void applyAppearance() {
    QApplication::setStyle("Fusion");
    QPalette palette(QColor::fromRgb(panel), QColor::fromRgb(panel));
    palette.setColor(QPalette::Base, QColor::fromRgb(colours::paper));
    palette.setColor(QPalette::Highlight, QColor::fromRgb(colours::accent));
    palette.setColor(QPalette::HighlightedText, QColor::fromRgb(colours::paper));
    palette.setColor(QPalette::PlaceholderText, QColor::fromRgb(colours::muted));
    for (const QPalette::ColorRole role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
        palette.setColor(role, QColor::fromRgb(colours::ink));
        palette.setColor(QPalette::Disabled, role, QColor::fromRgb(colours::faint));
    }
    QApplication::setPalette(palette);
    QApplication::setFont(embeddedFont(Font::Regular, 13));
    QApplication::setWindowIcon(applicationIcon());
    qApp->setStyleSheet(QString(styleSheet)
                            .replace("@panel", cssColour(panel))
                            .replace("@rule", cssColour(rule))
                            .replace("@accent", cssColour(colours::accent))
                            .replace("@softInk", cssColour(colours::softInk))
                            .replace("@faint", cssColour(colours::faint)));
}

QString cssColour(Rgb colour) {
    return QColor::fromRgb(colour).name();
}

QString toHtml(std::string_view text) {
    return QString::fromUtf8(text.data(), std::ssize(text)).toHtmlEscaped().replace('\n', "<br>");
}

} // namespace warplens
