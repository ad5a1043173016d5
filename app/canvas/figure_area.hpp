#pragma once

#include "core/figure/model/view.hpp"

#include <QSplitter>
#include <QTimer>

class QLabel;

namespace warplens {

class Canvas;
class Workspace;

/// The live figure and, while one is pinned, that beside it. They move together and point at the same cell.
class FigureArea : public QSplitter {
    Q_OBJECT

public:
    explicit FigureArea(Workspace& workspace);

    [[nodiscard]] Canvas& canvas() const { return *m_live; }

Q_SIGNALS:
    /// In words, what is under the cursor.
    void pointedAt(const QString& line);

private:
    void connectCanvases();
    void display();
    void showState();
    /// True if the view that was chosen has only an error, and the last figure is another view's.
    [[nodiscard]] bool lacksView() const;
    [[nodiscard]] bool areLinked() const;
    [[nodiscard]] Selection inLiveFigure(const Selection& ofPinned) const;

    Workspace& m_workspace;
    Canvas* m_live;
    Canvas* m_pinned;
    QWidget* m_liveCaption;
    QTimer m_fading; ///< An error comes and goes with every key, so the figure fades only once one has stayed.
};

} // namespace warplens
