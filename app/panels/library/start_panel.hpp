#pragma once

#include <QWidget>

namespace warplens {

/// Offers a newcomer the four ways in.
class StartPanel : public QWidget {
    Q_OBJECT

public:
    StartPanel();

Q_SIGNALS:
    void pasteChosen();
    void openChosen();
    void buildChosen();
    void learnChosen();
};

} // namespace warplens
