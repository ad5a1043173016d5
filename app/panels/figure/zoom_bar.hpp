#pragma once

#include <QList>
#include <QPointer>
#include <QWidget>

class QToolButton;

namespace warplens {

class Canvas;

/// Says which level of detail the canvas shows, and zooms to another.
class ZoomBar : public QWidget {
public:
    ZoomBar();

    void follow(Canvas& canvas);

private:
    QToolButton* addButton(const QString& text, const QString& tip);
    void refresh();

    QPointer<Canvas> m_canvas;
    QList<QToolButton*> m_levels;
};

} // namespace warplens
