#include "app/editor/trace_files.hpp"

#include "app/editor/find_bar.hpp"
#include "app/editor/line_margin.hpp"
#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "core/kernel/tracer/given_ptx.hpp"
#include "core/views/trace/line_costs.hpp"

#include <QBoxLayout>
#include <QStackedWidget>
#include <QTabBar>
#include <QTextCursor>

#include <set>

namespace warplens {
namespace {

const trace::Timeline* timelineIn(const Workspace& workspace) {
    return workspace.isTracing() && !workspace.error() ? traceOf(workspace.result()).timeline.get() : nullptr;
}

/// The source, and each other file with a step, a cost or a finding whose text is at hand.
std::vector<std::size_t> filesOf(const trace::Timeline& timeline) {
    const ptx::SourceLines& lines = timeline.trace().lines;
    std::set<std::size_t> files{0};
    const auto add = [&](std::int32_t line) {
        const std::size_t file = lines.placeOf(line).file;
        files.insert(lines.files()[file].text.empty() ? 0 : file);
    };
    std::ranges::for_each(timeline.steps(), add, &trace::TraceStep::line);
    std::ranges::for_each(timeline.report().costs, add, &trace::LineCost::line);
    std::ranges::for_each(timeline.trace().findings, add, &trace::Finding::line);
    std::ranges::for_each(timeline.trace().findings, add, &trace::Finding::otherLine);
    return {files.begin(), files.end()};
}

std::optional<LineMarks> marksOfRemarks(const Workspace& workspace) {
    const std::shared_ptr<const std::vector<Remark>>& remarks = workspace.result().remarks;
    if (!remarks) {
        return std::nullopt;
    }
    const Colours& colours = coloursOf(workspace.view().theme);
    LineMarks marks;
    for (const Remark& remark : *remarks) {
        const QString click = remark.view.empty() ? QString() : TraceFiles::tr("\nClick to see it.");
        const QColor usual = remark.view.empty() ? QColor() : QColor::fromRgb(colours.accent);
        marks.remarks[remark.line] = {QString::fromStdString(remark.text),
                                      remark.isCostly ? QColor::fromRgb(colours.warning) : usual,
                                      toToolTip(QString::fromStdString(remark.detail) + click)};
    }
    return marks;
}

} // namespace

TraceFiles::TraceFiles(Workspace& workspace, const Vocabulary& vocabulary)
    : m_workspace(workspace), m_tabs(new QTabBar), m_editors(new QStackedWidget),
      m_source(new SourceEditor(vocabulary)), m_other(new SourceEditor(vocabulary)),
      m_findInSource(new FindBar(*m_source)), m_findInOther(new FindBar(*m_other)) {
    m_tabs->setObjectName("files");
    m_tabs->setAccessibleName(tr("Files of the trace"));
    m_tabs->setExpanding(false);
    m_tabs->setElideMode(Qt::ElideMiddle);
    m_tabs->hide();
    m_other->setObjectName("otherFile");
    for (LineMargin* margin : m_other->findChildren<LineMargin*>()) {
        margin->setObjectName(margin->objectName() + "OfOtherFile");
    }
    m_other->setAccessibleName(tr("A file that the source uses"));
    m_other->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_other->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_editors->addWidget(m_source);
    m_editors->addWidget(m_other);
    QBoxLayout* const layout = tightLayout(this, Qt::Vertical);
    layout->addWidget(m_tabs);
    layout->addWidget(m_editors, 1);
    layout->addWidget(m_findInSource);
    layout->addWidget(m_findInOther);

    connect(m_tabs, &QTabBar::currentChanged, this, [this] { showFile(shownFile()); });
    connect(&workspace, &Workspace::findingShown, this, &TraceFiles::reveal, Qt::QueuedConnection);
    for (const SourceEditor* editor : {m_source, m_other}) {
        connect(editor, &SourceEditor::remarkClicked, this, [this](int line) {
            if (!m_workspace.isTracing()) {
                m_workspace.openRemark(line);
                return;
            }
            m_workspace.setPlace(
                trace::toggledBanksOf(m_workspace.recipe().plan.place, m_lines.numberOf(shownFile(), line)));
        });
    }
    connect(m_other, &QPlainTextEdit::cursorPositionChanged, this, [this] {
        const trace::Timeline* const timeline = timelineIn(m_workspace);
        if (timeline == nullptr || !m_other->hasFocus() || m_other->textCursor().hasSelection()) {
            return;
        }
        const std::int32_t line = m_lines.numberOf(shownFile(), m_other->textCursor().blockNumber() + 1);
        if (const std::optional<TracePlace> place =
                placeOfLine(timeline->steps(), m_workspace.recipe().plan.place, line)) {
            m_workspace.setPlace(*place);
        }
    });
}

int TraceFiles::heightOfBars() const {
    int height = 0;
    for (const QWidget* bar : std::initializer_list<const QWidget*>{m_tabs, m_findInSource, m_findInOther}) {
        height += bar->isHidden() ? 0 : bar->sizeHint().height();
    }
    return height;
}

std::size_t TraceFiles::shownFile() const {
    return m_tabs->currentIndex() > 0 ? m_files[m_tabs->currentIndex()] : 0;
}

void TraceFiles::refresh() {
    m_other->setTheme(m_workspace.view().theme);
    const trace::Timeline* const timeline = timelineIn(m_workspace);
    if (timeline == nullptr) {
        // An error is shown in the source. The tabs stay while that is half typed, so that the text does not jump.
        m_identity.clear();
        m_lit.clear();
        m_workspace.isTracing() ? showSource() : listFiles({});
        mark();
        return;
    }
    // Whoever is typing in the source stays there.
    const bool wasEdited = !m_tracedSource.empty() && m_tracedSource != m_workspace.source() && m_source->hasFocus();
    const std::vector<std::size_t> files = filesOf(*timeline);
    const std::string& identity = traceOf(m_workspace.result()).identity;
    if (std::exchange(m_identity, identity) != identity || files != m_files) {
        m_tracedSource = m_workspace.source();
        m_lines = timeline->trace().lines;
        listFiles(files);
    }
    const std::vector<std::int32_t>& lit = m_workspace.figure()->lines;
    const auto isInShown = [&](std::int32_t line) { return m_lines.placeOf(line).file == shownFile(); };
    if (std::exchange(m_lit, lit) != lit && !lit.empty() && !wasEdited && std::ranges::none_of(lit, isInShown)) {
        reveal(lit.front());
    }
    mark();
}

void TraceFiles::listFiles(const std::vector<std::size_t>& files) {
    const QSignalBlocker blocker(m_tabs);
    const QString shown = m_tabs->tabToolTip(m_tabs->currentIndex());
    while (m_tabs->count() > 0) {
        m_tabs->removeTab(0);
    }
    m_files = files;
    for (const std::size_t file : files) {
        const int tab = m_tabs->addTab(
            file == 0 ? tr("Source") : QString::fromStdString(m_lines.shortNameOf(file)).replace('&', "&&"));
        m_tabs->setTabToolTip(tab, file == 0 ? QString()
                                             : toToolTip(tr("%1\nEdit it elsewhere, and the trace follows.")
                                                             .arg(QString::fromStdString(m_lines.files()[file].name))));
        if (m_tabs->tabToolTip(tab) == shown) {
            m_tabs->setCurrentIndex(tab);
        }
    }
    m_tabs->setVisible(files.size() > 1);
    showFile(shownFile());
}

void TraceFiles::showFile(std::size_t file) {
    if (const std::string& text = m_lines.files()[file].text; file > 0 && m_other->source() != text) {
        m_other->clearFocus(); // Its caret is about to move, which is no click on a line.
        m_other->setLanguage(m_lines.files()[file].name.ends_with(".py") ? Language::Python : Language::Cpp);
        m_other->setPlainText(QString::fromStdString(text));
        m_other->mark(std::nullopt);
    }
    m_editors->setCurrentWidget(file > 0 ? m_other : m_source);
    (file > 0 ? m_findInSource : m_findInOther)->hide();
    mark();
}

void TraceFiles::showSource() {
    m_tabs->setCurrentIndex(0);
}

void TraceFiles::openFindBar() {
    (shownFile() > 0 ? m_findInOther : m_findInSource)->open();
}

void TraceFiles::reveal(std::int32_t line) {
    const auto tab = std::ranges::find(m_files, m_lines.placeOf(line).file);
    m_tabs->setCurrentIndex(tab != m_files.end() ? static_cast<int>(tab - m_files.begin()) : 0);
    if (const std::vector<std::int32_t> own = linesIn(shownFile(), std::span(&line, 1)); !own.empty()) {
        (shownFile() > 0 ? m_other : m_source)->revealLine(own.front());
    }
}

std::vector<std::int32_t> TraceFiles::linesIn(std::size_t file, std::span<const std::int32_t> lines) const {
    const trace::Timeline* const timeline = timelineIn(m_workspace);
    if (file == 0 && timeline != nullptr && timeline->report().code == trace::CodeForm::Given) {
        return trace::linesOfPtxFor(timeline->report().module, lines);
    }
    std::vector<std::int32_t> own;
    for (const std::int32_t line : lines) {
        if (m_lines.placeOf(line).file == file) {
            own.push_back(m_lines.placeOf(line).line);
        }
    }
    return own;
}

LineMarks TraceFiles::marksOf(std::size_t file) const {
    const Colours& colours = coloursOf(m_workspace.view().theme);
    LineMarks marks{.litColour = QColor::fromRgb(colours.faded(colours.accent, 0.86))};
    const trace::Timeline* const timeline = timelineIn(m_workspace);
    if (timeline == nullptr) {
        return marks;
    }
    marks.lit = linesIn(file, m_workspace.figure()->lines);
    marks.isOneLine = m_workspace.figure()->lines.size() == 1;
    for (const auto& [line, text, detail, isWasteful] : remarksOf(timeline->report())) {
        if (const ptx::SourceLines::Place place = m_lines.placeOf(line); place.file == file) {
            marks.remarks[place.line] = {
                QString::fromStdString(text), isWasteful ? QColor::fromRgb(colours.warning) : QColor(),
                toToolTip(QString::fromStdString(detail) + tr("\nClick to see the lanes of the worst request."))};
        }
    }
    std::vector<std::int32_t> faulty;
    for (const trace::Finding& finding : timeline->trace().findings) {
        faulty.insert(faulty.end(), {finding.line, finding.otherLine});
    }
    for (const std::int32_t line : linesIn(file, faulty)) {
        marks.numbers[line] = QColor::fromRgb(colours.wrong);
    }
    return marks;
}

void TraceFiles::mark() {
    m_source->mark(m_workspace.isTracing() ? std::optional(marksOf(0)) : marksOfRemarks(m_workspace));
    if (shownFile() > 0) {
        m_other->mark(marksOf(shownFile()));
    }
}

} // namespace warplens
