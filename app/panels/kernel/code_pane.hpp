#pragma once

#include "app/model/latest_job.hpp"
#include "gpu/verify/code.hpp"

#include <QPointer>
#include <QThreadPool>
#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;

namespace warplens {

class SourceEditor;
class Verifier;
class Vocabulary;
class Workspace;

/// CUDA, PTX and SASS side by side. A click on a line lights up those that belong to it. It compiles only while shown.
class CodePane : public QWidget {
public:
    CodePane(const Workspace& workspace, const Verifier& verifier, const Catalogue& catalogue,
             const Vocabulary& vocabulary);

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QWidget* makeColumn(Stage stage, const Vocabulary& vocabulary);
    void refresh();
    void display(Code code);
    /// `from` stays where it is.
    void link(std::int32_t origin, std::optional<Stage> from);

    const Workspace& m_workspace;
    const Catalogue& m_catalogue;
    QLabel* m_title;
    QLabel* m_times;
    QComboBox* m_architecture;
    QCheckBox* m_probe;
    std::array<SourceEditor*, 3> m_editors{};
    Code m_code;
    std::string m_asked;
    QThreadPool m_thread;
    LatestJob m_compilation; ///< It is cancelled before the thread is waited for.
};

} // namespace warplens
