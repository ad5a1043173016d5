#include "app/panels/gpu/route_button.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/views/common/expressions.hpp"

#include <QMenu>

namespace warplens {
namespace {

/// What was chosen stays on offer even if the source has lost it, so that it can be taken back.
std::vector<std::string> namesOnOffer(const Result& result, std::vector<std::string> chosen,
                                      bool (*fits)(const Value&)) {
    for (std::string& name : result.outline ? namesThatFit(*result.outline, fits) : std::vector<std::string>()) {
        if (std::ranges::count(chosen, name) == 0) {
            chosen.push_back(std::move(name));
        }
    }
    return chosen;
}

QString literal(std::string_view text) {
    return toMenuText(QString::fromStdString(shortened(text, 80)));
}

} // namespace

RouteButton::RouteButton(Workspace& workspace) : m_workspace(workspace) {
    setObjectName("route");
    setAccessibleName(tr("The way of the data"));
    setToolTip(tr("Send the data through layouts and copies of the source. Of two layouts, the first is A's."));
    setFont(embeddedFont(Font::Regular, 12));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setMenu(new QMenu(this));
    connect(menu(), &QMenu::aboutToShow, this, &RouteButton::fillMenu);
    connect(&workspace, &Workspace::evaluated, this, &RouteButton::refresh);
    hide();
}

void RouteButton::refresh() {
    const VerificationPlan plan = m_workspace.verificationPlan();
    const RouteText& route = m_workspace.recipe().route;
    setVisible(plan.takesLayouts && !namesOnOffer(m_workspace.result(), route.layouts, isRouteLayout).empty());
    std::vector<std::string> names = route.layouts;
    names.insert(names.end(), route.copies.begin(), plan.takesCopies ? route.copies.end() : route.copies.begin());
    std::ranges::transform(names, names.begin(),
                           [](const std::string& name) { return std::string(unqualified(name)); });
    setText(names.empty() ? tr("Choose a shared-memory layout…")
                          : tr("Through %1").arg(literal(shortened(join(names, ", "), 38))));
}

void RouteButton::fillMenu() {
    menu()->clear();
    const auto addNames = [this](const QString& title, std::vector<std::string> RouteText::* list,
                                 bool (*fits)(const Value&)) {
        const std::vector<std::string>& chosen = m_workspace.recipe().route.*list;
        const std::vector<std::string> names = namesOnOffer(m_workspace.result(), chosen, fits);
        if (!names.empty()) {
            menu()->addAction(title)->setEnabled(false);
        }
        for (const std::string& name : names) {
            QAction* const action = menu()->addAction(literal(name), this, [this, list, name] {
                RouteText route = m_workspace.recipe().route;
                if (std::erase(route.*list, name) == 0) {
                    (route.*list).push_back(name);
                }
                m_workspace.setRoute(std::move(route));
            });
            action->setCheckable(true);
            action->setChecked(std::ranges::count(chosen, name) > 0);
        }
    };
    addNames(tr("Shared-memory layouts"), &RouteText::layouts, isRouteLayout);
    if (m_workspace.verificationPlan().takesCopies) {
        menu()->addSeparator();
        addNames(tr("Copies into and out of them"), &RouteText::copies, isRouteCopy);
    }
}

} // namespace warplens
