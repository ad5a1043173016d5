#pragma once

#include <QWidget>

namespace warplens {

/// Offers a newcomer four ways to begin: Paste, Open, Build and Learn.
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
