#include "app/widgets/appearance.hpp"

#include "app/widgets/fonts.hpp"

#include <QApplication>
#include <QIcon>
#include <QLabel>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QScrollArea>
#include <QStyleOption>
#include <QToolButton>
#include <QToolTip>
#include <QVBoxLayout>

#include <array>

namespace warplens {
namespace {

constexpr const char* styleSheet = R"(
QSplitter::handle { background: @rule; }
QMenuBar { background: transparent; padding: 2px 14px 2px 2px; }
QMenuBar::item { padding: 4px 8px; background: transparent; }
QMenuBar::item:selected { background: @rule; }
QScrollBar { background: transparent; width: 10px; height: 10px; }
QScrollBar::handle { background: @edge; border-radius: 3px; margin: 2px; min-width: 6px; min-height: 24px; }
QScrollBar::handle:disabled { background: transparent; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QStatusBar { border-top: 1px solid @rule; color: @softInk; }
QStatusBar::item, QTabWidget::pane { border: none; }
QFrame[popover="true"] { background: @panel; border: 1px solid @edge; }
QWidget#modeBar { background: @paper; border-top: 1px solid @rule; border-bottom: 1px solid @rule; }
QWidget#figureBar, QWidget#sidePanel { background: @paper; }
QTabBar#modes::tab { padding: 9px 13px 7px 13px; font-weight: 600; }
QTabBar#documents::tab { padding: 5px 10px; border: none; border-top-left-radius: 4px; border-top-right-radius: 4px; margin-top: 3px; }
QTabBar#documents::tab:selected { background: @paper; }
QWidget#gpuPanel, QWidget#findBar { background: @panel; border-top: 1px solid @rule; }
QWidget#start { background: @panel; border-left: 1px solid @rule; }
QWidget#start QPushButton { padding: 5px 0; min-width: 64px; font-weight: 600; }
QListView#lessons { border: none; background: @panel; }
QListView#lessons::item { padding: 7px 6px; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { padding: 6px 10px; color: @muted; border: none; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: @ink; }
QTabBar::tab:selected { color: @ink; border-bottom-color: @accent; }
QTextBrowser, QPlainTextEdit, QTableView { border: none; background: @paper; }
QHeaderView::section { background: @paper; color: @muted; border: none; border-bottom: 1px solid @rule; padding: 2px 3px; }
QTreeView#atoms, QTreeView#names { border: none; background: @panel; }
QTreeView#atoms::item { padding: 2px 0; }
QTreeView#names::item { padding: 1px 0; }
QListView#differences, QTreeView[short="true"], QTreeView#completions, QLabel#preview { border: 1px solid @edge; }
QLineEdit[named="true"] { border: 1px solid @edge; border-radius: 4px; background: @paper; }
QLineEdit[guessed="true"] { background: @panel; }
QLineEdit[named="true"]:focus { border-color: @accent; background: @paper; }
QWidget#watch { background: @paper; border-top: 1px solid @rule; }
QLineEdit#search, QLineEdit#target, QWidget#figureBar QLineEdit[plain="true"], QLineEdit#find { border: 1px solid @edge; border-radius: 4px; padding: 3px; }
QLineEdit#search:focus, QLineEdit#target:focus, QWidget#figureBar QLineEdit[plain="true"]:focus, QLineEdit#find:focus { border-color: @accent; }
QPushButton { padding: 4px 12px; border: 1px solid @edge; border-radius: 4px; background: @paper; }
QPushButton:hover, QPushButton:focus { border-color: @accent; }
QPushButton#route { text-align: left; padding-left: 10px; }
QPushButton#route::menu-indicator { subcontrol-position: right center; right: 6px; }
QPushButton:checked { border-color: @accent; background: @chosen; }
QPushButton:disabled { color: @faint; border-color: @rule; }
QPushButton[primary="true"] { color: @paper; background: @accent; border-color: @accent; font-weight: 600; }
QPushButton[primary="true"]:hover, QPushButton[primary="true"]:focus { background: @pressed; }
QPushButton[primary="true"]:disabled { color: @faint; background: @panel; border-color: @rule; }
QToolButton[flat="true"], QWidget#caption QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 1px 4px; color: @softInk; }
QToolButton[flat="true"]:hover, QToolButton[flat="true"]:focus, QWidget#caption QToolButton:hover,
QWidget#caption QToolButton:focus { border-color: @accent; }
QToolButton[flat="true"]:checked { background: @chosen; color: @ink; }
QCheckBox::indicator:unchecked { width: 12px; height: 12px; border: 1px solid @faint; background: @paper; }
QTreeView[short="true"]::indicator:unchecked { width: 12px; height: 12px; border: 1px solid @faint; background: @paper; }
QWidget#caption { border-top: 1px solid @rule; border-bottom: 1px solid @rule; }
QWidget#registerPane { background: @paper; border-top: 1px solid @rule; }
QListView#findings { color: @wrong; background: @wrongTint; border: none; }
QListView#findings::item { padding: 1px 6px; }
QWidget#notice, QWidget#trustBar, QWidget#lesson, QLabel[severity="note"] { background: @chosen; }
QLineEdit[needed="true"], QWidget#figureBar QLineEdit[needed="true"][plain="true"] { border-color: @warning; background: @warningTint; }
QLabel[quiet="true"] { color: @muted; }
QLabel[severity="error"] { color: @wrong; background: @wrongTint; }
QLabel[severity="warning"] { color: @warning; background: @warningTint; }
)";

/// Fusion, with crosses for closing in the text's colour: its own are red in tabs, and black on a dark theme.
class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {
        QPixmap pixmap(48, 48);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        painter.scale(4, 4);
        drawCross(painter, {6, 6}, grey);
        painter.end();
        m_cross = pixmap;
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        if (element == PE_IndicatorTabClose) {
            drawCross(*painter, QRectF(option->rect).center(),
                      option->state.testFlag(State_MouseOver) ? option->palette.text().color() : grey);
        } else {
            QProxyStyle::drawPrimitive(element, option, painter, widget);
        }
    }

    [[nodiscard]] QIcon standardIcon(StandardPixmap icon, const QStyleOption* option,
                                     const QWidget* widget) const override {
        if (icon != SP_TitleBarCloseButton && icon != SP_LineEditClearButton) {
            return QProxyStyle::standardIcon(icon, option, widget);
        }
        return m_cross;
    }

    [[nodiscard]] int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                                QStyleHintReturn* result) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, result);
    }

private:
    static constexpr QColor grey{0x85, 0x8E, 0x9C};

    static void drawCross(QPainter& painter, QPointF centre, const QColor& colour) {
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(colour, 1.3, Qt::SolidLine, Qt::RoundCap));
        for (const QPointF arm : {QPointF(3.2, 3.2), QPointF(3.2, -3.2)}) {
            painter.drawLine(centre - arm, centre + arm);
        }
        painter.restore();
    }

    QIcon m_cross;
};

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

QPalette paletteOf(const Colours& colours) {
    QPalette palette(QColor::fromRgb(colours.panel), QColor::fromRgb(colours.panel));
    for (const auto& [role, colour] : {std::pair(QPalette::Base, colours.paper),
                                       {QPalette::AlternateBase, colours.blank},
                                       {QPalette::Mid, colours.rule},
                                       {QPalette::Highlight, colours.accent},
                                       {QPalette::HighlightedText, colours.paper},
                                       {QPalette::PlaceholderText, colours.muted},
                                       {QPalette::Link, colours.accent},
                                       {QPalette::ToolTipBase, colours.panel},
                                       {QPalette::ToolTipText, colours.ink}}) {
        palette.setColor(role, QColor::fromRgb(colour));
    }
    for (const QPalette::ColorRole role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
        palette.setColor(role, QColor::fromRgb(colours.ink));
        palette.setColor(QPalette::Disabled, role, QColor::fromRgb(colours.faint));
    }
    return palette;
}

QString styleSheetOf(const Colours& colours) {
    QString sheet = styleSheet;
    // A name comes before any that it starts with.
    for (const auto& [name, colour] : {std::pair("@panel", colours.panel),
                                       {"@paper", colours.paper},
                                       {"@rule", colours.rule},
                                       {"@edge", mixed(colours.rule, colours.faint, 0.35)},
                                       {"@accent", colours.accent},
                                       {"@chosen", colours.faded(colours.accent, 0.84)},
                                       {"@pressed", mixed(colours.accent, colours.ink, 0.25)},
                                       {"@ink", colours.ink},
                                       {"@softInk", colours.softInk},
                                       {"@muted", colours.muted},
                                       {"@faint", colours.faint},
                                       {"@wrongTint", colours.faded(colours.wrong, 0.91)},
                                       {"@wrong", colours.wrong},
                                       {"@warningTint", colours.faded(colours.warning, 0.91)},
                                       {"@warning", colours.warning}}) {
        sheet.replace(name, cssColour(colour));
    }
    return sheet;
}

} // namespace

Theme systemTheme() {
    // Asked once, before applyAppearance() has replaced the desktop's colours.
    static const Theme theme = QApplication::palette().window().color().lightness() < 128 ? Theme::Dark : Theme::Light;
    return theme;
}

void applyAppearance(QWidget& window, Theme theme) {
    const Colours& colours = coloursOf(theme);
    const QString sheet = styleSheetOf(colours);
    if (window.styleSheet() == sheet) {
        return;
    }
    if (dynamic_cast<Style*>(QApplication::style()) == nullptr) {
        static_cast<void>(systemTheme());
        QApplication::setStyle(new Style);
        QApplication::setFont(embeddedFont(Font::Regular, 13));
        QApplication::setWindowIcon(applicationIcon());
    }
    QApplication::setPalette(paletteOf(colours));
    QToolTip::setPalette(paletteOf(colours));
    // Under a sheet of the application's, Qt would restyle all the widgets of a new pane each time that it is nested
    // deeper.
    window.setStyleSheet(sheet);
}

QString cssColour(Rgb colour) {
    return QColor::fromRgb(colour).name();
}

QString toHtml(std::string_view text) {
    return QString::fromUtf8(text.data(), std::ssize(text)).toHtmlEscaped().replace('\n', "<br>");
}

QString toToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space: pre'>" + toHtml(text.toStdString()) + "</p>";
}

QString toMenuText(QString text) {
    return text.replace('&', "&&").replace('\t', ' ').replace('\n', ' ');
}

QLabel* plainLabel(const char* name) {
    auto* const label = new QLabel;
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setWordWrap(true);
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    label->setSizePolicy(policy);
    return label;
}

QToolButton* flatButton(const char* name, const QString& text, const QString& tip) {
    auto* const button = new QToolButton;
    button->setObjectName(name);
    button->setText(text);
    button->setToolTip(tip);
    button->setAccessibleName(tip);
    button->setProperty("flat", true);
    return button;
}

QBoxLayout* tightLayout(QWidget* widget, Qt::Orientation orientation) {
    auto* const layout =
        new QBoxLayout(orientation == Qt::Vertical ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight, widget);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    return layout;
}

QWidget* captioned(QWidget* caption, QWidget* contents) {
    auto* const pane = new QWidget;
    QBoxLayout* const column = tightLayout(pane, Qt::Vertical);
    column->addWidget(caption);
    column->addWidget(contents, 1);
    return pane;
}

QWidget* scrollerOver(QWidget* contents) {
    auto* const scroller = new QScrollArea;
    scroller->setWidget(contents);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return scroller;
}

void showProblem(QLabel& label, const QString& text, Severity severity) {
    if (const QString name = std::array{"note", "warning", "error"}[static_cast<std::size_t>(severity)];
        !text.isEmpty() && label.property("severity") != name) {
        label.setProperty("severity", name);
        label.style()->unpolish(&label);
        label.style()->polish(&label);
    }
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

} // namespace warplens
