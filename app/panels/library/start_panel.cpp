#include "app/panels/library/start_panel.hpp"

#include "app/widgets/fonts.hpp"

#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

namespace warplens {

StartPanel::StartPanel() {
    setObjectName("start");
    setAttribute(Qt::WA_StyledBackground);
    auto* const grid = new QGridLayout(this);
    grid->setContentsMargins(16, 6, 16, 6);
    grid->setHorizontalSpacing(9);
    grid->setVerticalSpacing(5);
    auto* const title = new QLabel(tr("See which GPU thread touches which element"));
    title->setFont(embeddedFont(Font::Bold, 14));
    grid->addWidget(title, 0, 0, 1, 4);

    int count = 0;
    const auto add = [&](const char* name, const QString& text, const QString& help, void (StartPanel::*signal)()) {
        auto* const button = new QPushButton(text);
        button->setObjectName(name);
        button->setAccessibleDescription(help);
        auto* const label = new QLabel(help);
        label->setProperty("quiet", true);
        label->setFont(embeddedFont(Font::Regular, 12));
        label->setContentsMargins(0, 0, 12, 0);
        grid->addWidget(button, 1 + count / 2, count % 2 * 2);
        grid->addWidget(label, 1 + count / 2, count % 2 * 2 + 1);
        ++count;
        connect(button, &QPushButton::clicked, this, signal);
    };
    add("startPaste", tr("Paste"), tr("C++, Python or a printed layout"), &StartPanel::pasteChosen);
    add("startOpen", tr("Open"), tr("a header, a kernel or a .ttgir"), &StartPanel::openChosen);
    add("startBuild", tr("Build"), tr("a tiled MMA or copy"), &StartPanel::buildChosen);
    add("startLearn", tr("Learn"), tr("in short lessons"), &StartPanel::learnChosen);
    grid->setRowStretch(3, 1);
}

} // namespace warplens
