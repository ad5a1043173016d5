#include "app/window/frame.hpp"

#include "app/editor/source_editor.hpp"
#include "app/editor/source_pane.hpp"
#include "app/widgets/appearance.hpp"

#include <QBoxLayout>

#include <algorithm>

namespace warplens {
namespace {

constexpr int sideWidthPx = 330;
constexpr int formWidthPx = 380;
constexpr int lessonWidthPx = 350;
constexpr int formHeightPx = 400;
/// A source of more lines stands in the column. It returns to the strip at two fewer, so that typing does not move it
/// back and forth.
constexpr int maxStripLines = 9;

void resizeParts(QSplitter& splitter, const QList<int>& sizes) {
    if (splitter.sizes() != sizes) {
        splitter.setSizes(sizes);
    }
}

} // namespace

Frame::Frame(const Panes& panes)
    : m_panes(panes), m_column(new QSplitter(Qt::Vertical)), m_middle(new QSplitter(Qt::Vertical)),
      m_strip(new QWidget) {
    QBoxLayout* const strip = tightLayout(m_strip, Qt::Horizontal);
    strip->addWidget(panes.source, 1);
    strip->addWidget(panes.start);
    m_strip->setMinimumHeight(1);
    m_column->addWidget(panes.lesson);
    m_column->addWidget(panes.form);
    m_middle->addWidget(m_strip);
    m_middle->addWidget(panes.figure);
    addWidget(m_column);
    addWidget(m_middle);
    addWidget(panes.side);
    panes.side->hide();
    for (QSplitter* splitter : {static_cast<QSplitter*>(this), m_column, m_middle}) {
        splitter->setHandleWidth(1);
        splitter->setChildrenCollapsible(false);
    }
    arrange({});

    connect(this, &QSplitter::splitterMoved, this, [this](int /*position*/, int handle) {
        (handle == 1 ? m_columnWidth : m_sideWidth) = (handle == 1 ? m_column : m_panes.side)->width();
    });
    connect(m_middle, &QSplitter::splitterMoved, this, [this] { m_stripHeight = m_strip->height(); });
    connect(m_column, &QSplitter::splitterMoved, this,
            [this] { m_formHeight = m_wanted.form ? m_panes.form->height() : m_formHeight; });
}

void Frame::arrange(const Wanted& wanted) {
    m_wanted = wanted;
    placeSource();
    m_panes.source->setVisible(wanted.source);
    m_panes.start->setVisible(wanted.start);
    m_panes.form->setVisible(wanted.form);
    m_strip->setVisible(wanted.start || (wanted.source && !m_isSourceLong));
    m_column->setVisible(wanted.form || !m_panes.lesson->isHidden() || (wanted.source && m_isSourceLong));
    fit();
}

void Frame::placeSource() {
    SourceEditor& editor = m_panes.source->editor();
    const bool isLong = m_wanted.wideColumn || editor.blockCount() > maxStripLines - (m_isSourceLong ? 2 : 0);
    // A lesson's lines must all be read, and are not worth scrolling for.
    const auto wrapping = isLong && m_panes.lesson->isHidden() ? QPlainTextEdit::NoWrap : QPlainTextEdit::WidgetWidth;
    if (editor.lineWrapMode() != wrapping) {
        editor.setLineWrapMode(wrapping);
    }
    if (std::exchange(m_isSourceLong, isLong) == isLong) {
        return;
    }
    QWidget* const focused = window()->focusWidget();
    if (isLong) {
        m_column->insertWidget(1, m_panes.source);
    } else {
        static_cast<QBoxLayout*>(m_strip->layout())->insertWidget(0, m_panes.source, 1);
    }
    (isLong ? m_column : m_strip)->show();
    m_panes.source->show();
    if (focused != nullptr) {
        focused->setFocus();
    }
}

void Frame::resizeEvent(QResizeEvent* event) {
    QSplitter::resizeEvent(event);
    fit();
}

void Frame::fit() {
    const int side = m_panes.side->isHidden() ? 0 : std::max(m_sideWidth, m_sideWidth > 0 ? 0 : sideWidthPx);
    int column = m_panes.lesson->isHidden() ? formWidthPx : lessonWidthPx;
    if (m_isSourceLong && m_wanted.source) {
        // The source gives way to the inspector, so that the figure does not bear all of that.
        column = std::clamp(width() * (m_wanted.wideColumn ? 39 : 35) / 100 - side / 4, formWidthPx, 700);
    }
    column = m_columnWidth > 0 ? m_columnWidth : column;
    column = m_column->isHidden() ? 0 : column;
    resizeParts(*this, {column, width() - column - side - (column > 0 ? 1 : 0) - (side > 0 ? 1 : 0), side});

    int strip = std::max(m_wanted.source ? m_panes.source->comfortableHeight() : 0,
                         m_wanted.start ? m_panes.start->sizeHint().height() : 0);
    strip = m_stripHeight > 0 ? m_stripHeight : strip;
    strip = m_strip->isHidden() ? 0 : std::min(strip, std::max(m_stripHeight, height() / 2));
    resizeParts(*m_middle, {strip, height() - strip - (strip > 0 ? 1 : 0)});
    fitColumn();
}

void Frame::fitColumn() {
    if (m_column->isHidden()) {
        return;
    }
    const bool hasSource = m_isSourceLong && m_wanted.source;
    int lesson = m_panes.lesson->isHidden() ? 0 : m_panes.lesson->heightForWidth(m_column->width());
    lesson = hasSource || m_wanted.form ? lesson : height();
    const int rest = std::max(0, height() - lesson);
    int form = m_formHeight > 0 ? m_formHeight : std::min(formHeightPx, rest * (m_wanted.wideColumn ? 42 : 58) / 100);
    if (const int needed = m_panes.form->heightForWidth(m_column->width()); needed > 0 && m_formHeight == 0) {
        form = std::min(form, needed);
    }
    form = hasSource ? form : rest;
    form = m_wanted.form ? form : 0;
    resizeParts(*m_column, m_isSourceLong ? QList<int>{lesson, rest - form, form} : QList<int>{lesson, form});
}

} // namespace warplens
