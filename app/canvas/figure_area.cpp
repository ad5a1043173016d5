#include "app/canvas/figure_area.hpp"

#include "app/canvas/canvas.hpp"
#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "core/figure/model/comparison.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/views/view_table.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace warplens {
namespace {

QWidget* captionOf(const QString& title) {
    auto* const caption = new QWidget;
    caption->setObjectName("caption");
    caption->setFixedHeight(26);
    auto* const row = new QHBoxLayout(caption);
    row->setContentsMargins(10, 0, 4, 0);
    row->setSpacing(2);
    row->addWidget(new QLabel(title), 1);
    return caption;
}

QToolButton* addButton(QWidget& caption, const QString& text, const QString& tip) {
    auto* const button = new QToolButton;
    button->setText(text);
    button->setToolTip(tip);
    caption.layout()->addWidget(button);
    return button;
}

} // namespace

FigureArea::FigureArea(Workspace& workspace)
    : m_workspace(workspace), m_live(new Canvas), m_pinned(new Canvas), m_liveCaption(captionOf(tr("Live"))) {
    m_live->setObjectName("figure");
    m_pinned->setObjectName("pinnedFigure");
    m_pinned->setAccessibleName(tr("Pinned figure"));
    QWidget* const caption = captionOf(tr("Pinned"));
    connect(addButton(*caption, tr("Restore"), tr("Puts this figure's source back in the editor")),
            &QToolButton::clicked, this, [this] {
                if (const std::optional<Recipe> recipe = m_workspace.document().pinned) {
                    m_workspace.replaceRecipe(*recipe);
                }
            });
    connect(addButton(*caption, tr("Unpin"), {}), &QToolButton::clicked, this,
            [this] { m_workspace.setPinned(false); });
    addWidget(captioned(caption, m_pinned));
    addWidget(captioned(m_liveCaption, m_live));
    setHandleWidth(1);
    setChildrenCollapsible(false);
    display();
    connect(&workspace, &Workspace::viewChanged, this, &FigureArea::display);
    connect(&workspace, &Workspace::busyChanged, this, &FigureArea::showState);
    m_fading.setSingleShot(true);
    m_fading.setInterval(250);
    connect(&m_fading, &QTimer::timeout, this, [this] { m_live->setStale(true); });
    connectCanvases();
}

bool FigureArea::lacksView() const {
    return m_workspace.error() && m_workspace.result().recipe.view != m_workspace.recipe().view;
}

void FigureArea::showState() {
    const std::optional<Diagnostic>& error = m_workspace.error();
    QString text = tr("Type or paste source, choose something from the library, or drop a file here.");
    if (error) {
        text = tr("There is nothing to show yet: %1").arg(QString::fromStdString(describe(*error, asFields)));
    }
    if (const std::string& view = m_workspace.recipe().view; error && view != defaultView) {
        text = QString::fromUtf8(viewNamed(view).summary) + "\n\n" + text;
    }
    m_live->setPlaceholder(m_workspace.isBusy() ? tr("Working…") : text);
    if (!error) {
        m_fading.stop();
        m_live->setStale(false);
    } else if (!m_fading.isActive()) {
        m_fading.start();
    }
}

void FigureArea::connectCanvases() {
    connect(m_live, &Canvas::gridDoubleClicked, this, [this](std::size_t grid) {
        const bool isAlone = m_workspace.view().onlyGrids.size() == 1;
        m_workspace.select({});
        m_workspace.showOnly(isAlone ? std::vector<std::size_t>() : std::vector{grid});
    });
    connect(m_live, &Canvas::picked, &m_workspace, &Workspace::select);
    connect(m_pinned, &Canvas::picked, this,
            [this](const Selection& selection) { m_workspace.select(inLiveFigure(selection)); });
    connect(m_live, &Canvas::moved, this, [this] {
        if (m_live->camera().figure() == m_workspace.figure()) {
            m_workspace.noteViewpoint(m_live->camera().viewpoint());
        }
        if (areLinked()) {
            m_pinned->follow(m_live->camera().viewpoint());
        }
    });
    connect(m_pinned, &Canvas::moved, this, [this] {
        if (areLinked()) {
            m_live->follow(m_pinned->camera().viewpoint());
            m_workspace.noteViewpoint(m_live->camera().viewpoint());
        }
    });
    for (const Canvas* one : {m_live, m_pinned}) {
        Canvas* const other = one == m_live ? m_pinned : m_live;
        connect(one, &Canvas::hovered, this, [this, &camera = one->camera(), other](const Selection& selection) {
            const Comparison* const comparison = camera.view().comparison.get();
            other->highlight(comparison != nullptr ? comparison->counterpartOf(selection) : Selection());
            Q_EMIT pointedAt(selection.empty() ? QString()
                                               : QString::fromStdString(statusLine(*camera.figure(), selection)));
        });
        connect(one, &Canvas::warpPicked, this, [this](int warp) {
            const std::string text = "warp " + std::to_string(warp);
            m_workspace.setFocus(m_workspace.focusText() == text ? "" : text);
        });
    }
}

bool FigureArea::areLinked() const {
    const Figure* const pinned = m_workspace.pinned().figure.get();
    return pinned != nullptr && m_workspace.figure() && haveSameGrids(*pinned, *m_workspace.figure());
}

Selection FigureArea::inLiveFigure(const Selection& ofPinned) const {
    const Comparison* const comparison = m_pinned->camera().view().comparison.get();
    return comparison != nullptr ? comparison->counterpartOf(ofPinned) : Selection();
}

void FigureArea::display() {
    const Result& pinned = m_workspace.pinned();
    const bool isSamePinned = pinned.figure == m_pinned->camera().figure();
    const std::optional<Viewpoint> own = isSamePinned ? m_pinned->camera().viewpoint() : std::nullopt;
    m_pinned->display(pinned.figure, m_workspace.pinnedView(), areLinked() ? m_workspace.viewpoint() : own);
    m_pinned->setPlaceholder(pinned.error ? QString::fromStdString(describe(*pinned.error, asFields)) : QString());
    m_live->display(lacksView() ? nullptr : m_workspace.figure(), m_workspace.view(), m_workspace.viewpoint());

    const bool wasPinned = widget(0)->isVisibleTo(this);
    m_liveCaption->setVisible(m_workspace.isPinned());
    widget(0)->setVisible(m_workspace.isPinned());
    if (m_workspace.isPinned() && !wasPinned) {
        setSizes({width(), width()});
    }
}

} // namespace warplens
