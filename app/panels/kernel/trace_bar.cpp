#include "app/panels/kernel/trace_bar.hpp"

#include "app/model/workspace.hpp"
#include "app/panels/kernel/sample_bar.hpp"
#include "app/panels/kernel/shapes_form.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/popover.hpp"
#include "core/base/text.hpp"

#include <QComboBox>
#include <QHBoxLayout>
#include <QPainter>
#include <QProgressBar>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>
#include <QToolButton>

namespace warplens {
namespace {

enum class Sign : std::uint8_t { Step, ToBarrier, Play, Pause };

/// In a grey that suits both themes.
QIcon iconOf(Sign sign, bool isForward = true) {
    const QColor grey(0x74, 0x7F, 0x90);
    QPixmap pixmap(64, 64);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(32, 32);
    painter.scale(isForward ? 4 : -4, 4);
    painter.setPen(QPen(grey, 1.8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.setBrush(grey);
    if (sign == Sign::Play) {
        painter.drawPolygon(QPolygonF({{-3, -4.5}, {4.5, 0}, {-3, 4.5}}));
    } else if (sign == Sign::Pause) {
        painter.drawRects(QList<QRectF>{{-3.5, -4.5, 1, 9}, {2.5, -4.5, 1, 9}});
    } else {
        painter.translate(sign == Sign::ToBarrier ? -2 : 0, 0);
        painter.drawPolyline(QPolygonF({{-2, -4.5}, {2.5, 0}, {-2, 4.5}}));
        painter.drawLines(sign == Sign::ToBarrier ? QList<QLineF>{{6, -5, 6, 5}} : QList<QLineF>());
    }
    painter.end();
    return pixmap;
}

QHBoxLayout* rowIn(QWidget* widget) {
    auto* const row = new QHBoxLayout(widget);
    row->setContentsMargins({});
    row->setSpacing(5);
    return row;
}

void name(QWidget& widget, const char* objectName, const QString& label, const QString& tip = {}) {
    widget.setObjectName(objectName);
    widget.setAccessibleName(label);
    widget.setToolTip(tip.isEmpty() ? label : tip);
}

} // namespace

TraceBar::TraceBar(Workspace& workspace)
    : m_workspace(workspace), m_controls(new QWidget), m_waiting(new QWidget), m_progress(new QProgressBar),
      m_cancel(new QPushButton), m_steps(new QSlider(Qt::Horizontal)), m_subject(new QComboBox),
      m_launch(new QComboBox), m_block(new QSpinBox), m_reach(new QComboBox), m_labels(new QComboBox),

      m_shapes(flatButton("traceShapes", tr("Shapes ▾"), tr("Chooses the shape in which each array is drawn"))) {
    setObjectName("traceBar");
    QHBoxLayout* const controls = rowIn(m_controls);
    addButtons(*controls);
    addChoices(*controls);
    name(*m_progress, "traceProgress", tr("Progress of the trace"));
    m_cancel->setObjectName("cancelTrace");
    QHBoxLayout* const waiting = rowIn(m_waiting);
    waiting->addWidget(m_progress, 1);
    waiting->addWidget(m_cancel, 0, Qt::AlignRight);
    auto* const rows = new QVBoxLayout(this);
    rows->setContentsMargins(8, 0, 8, 5);
    rows->setSpacing(4);
    rows->addWidget(new SampleBar(workspace));
    rows->addWidget(m_controls);
    rows->addWidget(m_waiting);
    m_waiting->hide();
    hide();

    m_player.setInterval(500);
    m_watcher.setInterval(400);
    connect(&m_player, &QTimer::timeout, this, [this] {
        setPlaying(m_workspace.isBusy() ||
                   step(m_workspace.recipe().plan.place.reach == TracePlace::Reach::Barrier ? TracePlace::Reach::Barrier
                                                                                            : TracePlace::Reach::Line,
                        true));
    });
    connect(&m_watcher, &QTimer::timeout, this, &TraceBar::showProgress);
    connect(m_cancel, &QPushButton::clicked, this, [this] {
        m_workspace.isBusy() ? m_workspace.cancel() : m_workspace.chooseView(m_workspace.recipe().view);
    });
    connect(&workspace, &Workspace::evaluated, this, &TraceBar::refresh);
    connect(&workspace, &Workspace::busyChanged, this, [this] {
        setVisible(m_workspace.isTracing());
        if (m_workspace.isBusy() && m_workspace.isTracing()) {
            m_watcher.start();
        } else {
            m_watcher.stop();
        }
        if (!m_workspace.isBusy() || !m_waiting->isHidden()) {
            showProgress();
        }
    });
}

void TraceBar::addButtons(QHBoxLayout& row) {
    const auto add = [&](const char* objectName, const QString& label, const QIcon& icon) {
        auto* const button = new QToolButton;
        name(*button, objectName, label);
        button->setProperty("flat", true);
        button->setIcon(icon);
        button->setAutoRepeat(true);
        button->setFixedSize(24, 24);
        row.addWidget(button);
        return button;
    };
    const auto addStep = [&](const char* objectName, const QString& label, TracePlace::Reach reach, bool isForward) {
        connect(
            add(objectName, label, iconOf(reach == TracePlace::Reach::Line ? Sign::Step : Sign::ToBarrier, isForward)),
            &QToolButton::clicked, this, [=, this] {
                setPlaying(false);
                step(reach, isForward);
            });
    };
    addStep("previousBarrier", tr("Previous barrier (Shift+F7)"), TracePlace::Reach::Barrier, false);
    addStep("previousLine", tr("Previous line (F7)"), TracePlace::Reach::Line, false);
    m_play = add("play", tr("Play or pause (F9)"), iconOf(Sign::Play));
    m_play->setAutoRepeat(false);
    addStep("nextLine", tr("Next line (F8)"), TracePlace::Reach::Line, true);
    addStep("nextBarrier", tr("Next barrier (Shift+F8)"), TracePlace::Reach::Barrier, true);
    connect(m_play, &QToolButton::clicked, this, &TraceBar::togglePlay);
}

void TraceBar::addChoices(QHBoxLayout& row) {
    name(*m_steps, "traceStep", tr("Step"));
    name(*m_launch, "traceLaunch", tr("Launch"));
    name(*m_block, "traceBlock", tr("Block"), tr("The block's number, with x running fastest"));
    name(*m_reach, "traceReach", tr("How much is drawn"));
    name(*m_labels, "traceLabels", tr("What the cells say"));
    name(*m_subject, "traceSubject", tr("What is drawn"));
    m_subject->addItems({tr("Arrays"), tr("Launch"), tr("Graph"), tr("Banks"), tr("Pipeline")});
    m_subject->hide();
    m_steps->setMinimumWidth(30);
    m_block->setWrapping(true);
    m_block->setKeyboardTracking(false);
    m_launch->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_reach->addItems({tr("One line"), tr("To a barrier"), tr("Every pass"), tr("All steps")});
    m_labels->addItems({tr("Threads"), tr("Values"), tr("Reads")});
    row.addWidget(m_steps, 1);
    for (QWidget* choice : std::initializer_list<QWidget*>{m_launch, m_block, m_reach, m_labels, m_shapes}) {
        choice->setMinimumWidth(40);
        row.addWidget(choice);
    }
    auto* const shapes = new ShapesForm(m_workspace);
    auto* const popover = new Popover("shapesPopover", shapes, {370, 190}, this);
    connect(m_shapes, &QToolButton::clicked, this, [this, shapes, popover] {
        popover->showBelow(*m_shapes);
        shapes->open();
    });
    connect(m_steps, &QSlider::valueChanged, this, &TraceBar::apply);
    connect(m_block, &QSpinBox::valueChanged, this, &TraceBar::apply);

    for (const QComboBox* box : {m_subject, m_launch, m_reach, m_labels}) {
        connect(box, &QComboBox::activated, this, &TraceBar::apply);
    }
}

QWidget* TraceBar::subjectChooser() const {
    return m_subject;
}

bool TraceBar::canStep() const {
    return m_workspace.isTracing() && traceOf(m_workspace.result()).timeline && !m_workspace.error();
}

bool TraceBar::step(TracePlace::Reach reach, bool isForward) {
    const std::optional<TracePlace> next = canStep() ? stepped(traceOf(m_workspace.result()).timeline->steps(),
                                                               m_workspace.recipe().plan.place, reach, isForward)
                                                     : std::nullopt;
    if (next) {
        m_workspace.setPlace(*next);
    }
    return next.has_value();
}

void TraceBar::togglePlay() {
    if (!m_player.isActive() && m_steps->value() == m_steps->maximum()) {
        m_steps->setValue(0);
    }
    setPlaying(!m_player.isActive());
}

void TraceBar::setPlaying(bool isPlaying) {
    if (isPlaying != m_player.isActive()) {
        isPlaying ? m_player.start() : m_player.stop();
        m_play->setIcon(iconOf(isPlaying ? Sign::Pause : Sign::Play));
    }
}

void TraceBar::apply() {
    TracePlace place = m_workspace.recipe().plan.place;
    const bool isSameLaunch = std::exchange(place.launch, std::max(0, m_launch->currentIndex())) ==
                              static_cast<std::size_t>(std::max(0, m_launch->currentIndex()));
    place.block = isSameLaunch ? m_block->value() : 0;
    place.step = isSameLaunch ? m_steps->value() : 0;
    place.reach = static_cast<TracePlace::Reach>(m_reach->currentIndex());
    place.labels = static_cast<TracePlace::Labels>(m_labels->currentIndex());

    place.subject = static_cast<TracePlace::Subject>(m_subject->currentIndex());
    m_workspace.setPlace(place);
}

void TraceBar::refresh() {
    setVisible(m_workspace.isTracing());
    m_controls->setEnabled(canStep());
    m_subject->setVisible(canStep());
    if (!canStep()) {
        return;
    }
    const trace::Timeline& timeline = *traceOf(m_workspace.result()).timeline;
    const TracePlace& place = m_workspace.recipe().plan.place;
    const QSignalBlocker stepsBlocker(m_steps);
    const QSignalBlocker blockBlocker(m_block);
    m_steps->setMaximum(std::max(0, static_cast<int>(timeline.steps().size()) - 1));
    m_steps->setValue(static_cast<int>(place.step));
    m_block->setPrefix(QString::fromStdString(timeline.trace().wording.syclRank > 0 ? "Group " : "Block "));
    m_block->setMaximum(static_cast<int>(std::min<std::int64_t>(timeline.trace().grid.count() - 1, INT_MAX)));
    m_block->setValue(static_cast<int>(place.block));
    m_block->setVisible(m_block->maximum() > 0);
    const auto launches = static_cast<int>(timeline.sequence().launches.size());
    for (int launch = m_launch->count(); launch != launches; launch = m_launch->count()) {
        launch < launches ? m_launch->addItem(tr("Launch %1").arg(launch + 1)) : m_launch->removeItem(launch - 1);
    }
    m_launch->setCurrentIndex(static_cast<int>(place.launch));
    m_launch->setVisible(launches > 1);
    m_reach->setCurrentIndex(static_cast<int>(place.reach));
    m_labels->setCurrentIndex(static_cast<int>(place.labels));
    m_subject->setCurrentIndex(static_cast<int>(place.subject));
    for (QWidget* ofArrays : std::initializer_list<QWidget*>{m_steps, m_reach, m_labels, m_shapes}) {
        ofArrays->setEnabled(place.subject == TracePlace::Subject::Arrays ||
                             (place.subject == TracePlace::Subject::Pipeline && ofArrays == m_steps));
    }
}

void TraceBar::showProgress() {
    const bool isBusy = m_workspace.isBusy();
    const std::optional<double> share = m_workspace.progress();
    m_progress->setRange(0, share ? 100 : 0);
    m_progress->setValue(qRound(100 * share.value_or(0)));
    m_progress->setVisible(isBusy);
    m_cancel->setText(isBusy ? tr("Cancel") : tr("Trace Again"));
    const bool waits = isBusy || m_workspace.wasCancelled();
    m_controls->setVisible(!waits && traceOf(m_workspace.result()).timeline);
    m_waiting->setVisible(waits);
}

} // namespace warplens
