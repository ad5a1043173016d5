#pragma once

#include "core/base/diagnostic.hpp"

#include <QListWidget>

namespace warplens {

class Workspace;

/// The findings of a trace, or the compiler's errors if there is none. A click goes to each. Hidden if there are
/// neither.
class FindingsList : public QListWidget {
    Q_OBJECT

public:
    explicit FindingsList(Workspace& workspace);

    void refresh();
    /// Where the errors that it lists are in the source. It is empty if it lists none.
    [[nodiscard]] const std::vector<Span>& errorSpans() const { return m_errorSpans; }

Q_SIGNALS:
    void errorChosen(warplens::Span span);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void listErrors(const Diagnostic& first);
    void listFindings();
    void fitHeight();

    Workspace& m_workspace;
    std::string m_shown; ///< The trace's identity.
    std::vector<Span> m_errorSpans;
};

} // namespace warplens
