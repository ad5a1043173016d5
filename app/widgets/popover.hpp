#pragma once

#include <QFrame>

namespace warplens {

/// Shows its contents below a button, until the user clicks elsewhere or presses Esc.
class Popover : public QFrame {
public:
    Popover(const char* name, QWidget* contents, QSize size, QWidget* parent);

    void showBelow(const QWidget& anchor);

private:
    QSize m_size;
};

} // namespace warplens
