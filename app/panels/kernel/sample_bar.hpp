#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace warplens {

class Workspace;

/// Says that a trace has run only some of its blocks, and offers the rest. It is hidden otherwise.
class SampleBar : public QWidget {
public:
    explicit SampleBar(Workspace& workspace);

private:
    void refresh();

    Workspace& m_workspace;
    QLabel* m_text;
    QPushButton* m_button;
};

} // namespace warplens
