#pragma once

#include "app/model/latest_job.hpp"
#include "core/kernel/capture/capture.hpp"

#include <QDialog>
#include <QThreadPool>

class QLabel;
class QLineEdit;
class QListWidget;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace warplens {

class Tabs;

/// Captures a program when the user asks for that, lists its launches, and opens them in tabs.
class CaptureDialog : public QDialog {
public:
    CaptureDialog(Tabs& tabs, const Catalogue& catalogue, QWidget* parent);

    /// Shows the dialog. Unless it has a capture, it takes the file, the macros and the folders of the current tab.
    void present();

protected:
    void hideEvent(QHideEvent* event) override;

private:
    [[nodiscard]] trace::CaptureRequest request() const;
    void start();
    void stop(const QString& status);
    void list(std::shared_ptr<const trace::Capture> capture);
    [[nodiscard]] const trace::TracedLaunch* chosenLaunch() const;
    void openChosen();

    Tabs& m_tabs;
    const Catalogue& m_catalogue;
    QLineEdit* m_files;
    QLineEdit* m_definitions;
    QLineEdit* m_folders;
    QLineEdit* m_arguments;
    QLabel* m_status;
    QProgressBar* m_progress;
    QListWidget* m_launches;
    QPlainTextEdit* m_output;
    QPushButton* m_start = nullptr;
    QPushButton* m_open = nullptr;
    std::shared_ptr<const trace::Capture> m_capture;
    QThreadPool m_threads;
    LatestJob m_job; ///< It is cancelled before the threads are waited for.
};

} // namespace warplens
