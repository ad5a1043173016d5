#include "app/panels/figure/offer_bar.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

#include <array>

namespace warplens {

OfferBar::OfferBar(Workspace& workspace) {
    setObjectName("offers");
    QLabel* const text = plainLabel("offerText");
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins(10, 0, 8, 5);
    row->addWidget(text, 1);
    const auto offers = [&workspace] {
        return workspace.figure() ? std::span(workspace.figure()->offers) : std::span<const Offer>();
    };
    std::array<QPushButton*, 3> buttons{};
    for (std::size_t index = 0; index < buttons.size(); ++index) {
        buttons[index] = new QPushButton;
        buttons[index]->setObjectName(QString("offer%1").arg(index));
        row->addWidget(buttons[index]);
        connect(buttons[index], &QPushButton::clicked, this, [&workspace, offers, index] {
            const Extent tile = offers()[index].tile;
            workspace.setTile(std::to_string(tile.rows) + "x" + std::to_string(tile.cols));
        });
    }
    hide();
    connect(&workspace, &Workspace::evaluated, this, [=, this] {
        QStringList roles;
        for (std::size_t index = 0; index < buttons.size(); ++index) {
            buttons[index]->setVisible(index < offers().size());
            if (index < offers().size()) {
                const auto& [atom, operand, tile] = offers()[index];
                roles.append(tr("%1 in %2").arg(QString::fromStdString(operand), QString::fromStdString(atom)));
                buttons[index]->setText(
                    tr("Show as %1, %2×%3").arg(QString::fromStdString(operand)).arg(tile.rows).arg(tile.cols));
            }
        }
        text->setText(tr("This is the thread/value layout of %1.").arg(roles.join(tr(", and of "))));
        setVisible(!roles.isEmpty());
    });
}

} // namespace warplens
