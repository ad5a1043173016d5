#pragma once

#include <QListWidget>

namespace warplens {

class Workspace;

/// The findings of a trace, each of which a click goes to. Hidden if there are none.
class FindingsList : public QListWidget {
public:
    explicit FindingsList(Workspace& workspace);

    void refresh();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitHeight();

    Workspace& m_workspace;
    std::string m_shown; ///< The trace's identity.
};

} // namespace warplens
