#include "app/window/capture_dialog.hpp"

#include "app/model/workspace.hpp"
#include "app/platform/process/capture_program.hpp"
#include "app/widgets/appearance.hpp"
#include "app/window/tab.hpp"
#include "app/window/tabs.hpp"
#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/kernel/trace/form.hpp"
#include "core/views/trace/capture_report.hpp"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QProcess>
#include <QProgressBar>
#include <QPushButton>

namespace warplens {

CaptureDialog::CaptureDialog(Tabs& tabs, const Catalogue& catalogue, QWidget* parent)
    : QDialog(parent), m_tabs(tabs), m_catalogue(catalogue), m_files(new QLineEdit), m_definitions(new QLineEdit),
      m_folders(new QLineEdit), m_arguments(new QLineEdit), m_status(plainLabel("captureStatus")),
      m_progress(new QProgressBar), m_launches(new QListWidget), m_output(new QPlainTextEdit) {
    setObjectName("captureDialog");
    setWindowTitle(tr("Capture a Program"));
    resize(720, 520);
    auto* const browse = new QPushButton(tr("&Choose…"));
    browse->setAutoDefault(false);
    auto* const files = new QHBoxLayout;
    files->addWidget(m_files, 1);
    files->addWidget(browse);
    auto* const form = new QFormLayout;
    form->addRow(tr("Files"), files);
    form->addRow(tr("&Defines"), m_definitions);
    form->addRow(tr("&Includes"), m_folders);
    form->addRow(tr("&Arguments"), m_arguments);
    m_files->setObjectName("captureFiles");
    m_files->setAccessibleName(tr("Files"));
    m_files->setPlaceholderText(tr("The program's source files, with colons between them"));
    m_definitions->setObjectName("captureDefinitions");
    m_definitions->setPlaceholderText(tr("Macros, such as TILE=8 DEBUG"));
    m_folders->setPlaceholderText(tr("Folders of headers, with colons between them"));
    m_arguments->setPlaceholderText(tr("What the program gets on its command line"));
    m_launches->setObjectName("captureLaunches");
    m_launches->setAccessibleName(tr("Launches"));
    m_output->setObjectName("captureOutput");
    m_output->setReadOnly(true);
    m_status->setWordWrap(true);
    m_output->setPlaceholderText(tr("What the program prints"));
    auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    m_start = buttons->addButton(QString(), QDialogButtonBox::ActionRole);
    m_start->setObjectName("captureStart");
    m_start->setDefault(true);
    m_open = buttons->addButton(tr("&Open Launch"), QDialogButtonBox::ActionRole);
    m_open->setObjectName("captureOpen");
    m_open->setEnabled(false);
    auto* const layout = new QVBoxLayout(this);
    layout->addLayout(form);
    layout->addWidget(m_status);
    layout->addWidget(m_progress);
    layout->addWidget(m_launches, 1);
    layout->addWidget(m_output, 1);
    layout->addWidget(buttons);
    stop(tr("This builds the saved files with nvcc, and runs their host code on this machine. Each launch is traced on "
            "the CPU."));

    connect(browse, &QPushButton::clicked, this, [this] {
        const QStringList chosen =
            QFileDialog::getOpenFileNames(this, tr("Source Files"), {}, tr("Sources (*.cu *.cpp *.cc *.c)"));
        m_files->setText(chosen.isEmpty() ? m_files->text() : chosen.join(':'));
    });
    connect(m_start, &QPushButton::clicked, this,
            [this] { m_progress->isHidden() ? start() : stop(tr("The capture was cancelled.")); });
    connect(m_open, &QPushButton::clicked, this, &CaptureDialog::openChosen);
    connect(m_launches, &QListWidget::itemDoubleClicked, this, &CaptureDialog::openChosen);
    connect(m_launches, &QListWidget::currentRowChanged, this,
            [this] { m_open->setEnabled(chosenLaunch() != nullptr); });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

void CaptureDialog::present() {
    Tab& tab = m_tabs.current();
    if (const QString path = tab.file().path(); !m_capture && m_progress->isHidden() && path.endsWith(".cu")) {
        const Recipe& recipe = tab.workspace().recipe();
        m_files->setText(path);
        m_definitions->setText(QString::fromStdString(join(recipe.options.definitions, " ")));
        m_folders->setText(QString::fromStdString(join(recipe.plan.includeFolders, ":")));
    }
    show();
    raise();
    activateWindow();
}

void CaptureDialog::hideEvent(QHideEvent* event) {
    if (!event->spontaneous() && !m_progress->isHidden()) {
        stop(tr("The capture was cancelled."));
    }
}

trace::CaptureRequest CaptureDialog::request() const {
    const QDir folder = QFileInfo(m_files->text().section(':', 0, 0)).absoluteDir();
    trace::CaptureRequest request{.definitions = trace::definitionsIn(m_definitions->text().toStdString()),
                                  .folder = folder.path().toStdString()};
    for (const QString& file : m_files->text().split(':', Qt::SkipEmptyParts)) {
        request.files.push_back(QFileInfo(file).absoluteFilePath().toStdString());
    }
    for (const QString& include : m_folders->text().split(':', Qt::SkipEmptyParts)) {
        request.includeFolders.push_back(folder.absoluteFilePath(include).toStdString());
    }
    std::ranges::transform(QProcess::splitCommand(m_arguments->text()), std::back_inserter(request.arguments),
                           &QString::toStdString);
    return request;
}

void CaptureDialog::start() {
    const trace::CaptureRequest asked = request();
    if (asked.files.empty()) {
        stop(tr("Choose the program's source files first."));
        return;
    }
    m_launches->clear();
    m_capture.reset();
    m_output->clear();
    m_progress->setRange(0, 0);
    m_progress->show();
    m_start->setText(tr("Ca&ncel"));
    m_job.start(m_threads, [this, asked, &catalogue = m_catalogue](const LatestJob::Context& job) {
        std::pair<std::string, int> told;
        const CaptureProgress progress = [&](const std::string& activity, std::optional<double> share) {
            if (const std::pair now(activity, share ? qRound(100 * *share) : -1); std::exchange(told, now) != now) {
                job.reply([this, now] {
                    m_status->setText(QString::fromStdString(printable(now.first)) + "…");
                    m_progress->setRange(0, now.second < 0 ? 0 : 100);
                    m_progress->setValue(now.second);
                });
            }
        };
        try {
            job.reply([this, capture = std::make_shared<const trace::Capture>(
                                 captureProgram(asked, catalogue, progress))] { list(capture); });
        } catch (const std::exception& error) {
            const auto* const ofInput = dynamic_cast<const InputError*>(&error);
            job.reply([this, problem = capitalised(error.what()) + '\n' +
                                       (ofInput != nullptr ? capitalised(ofInput->diagnostic().hint) : "")] {
                m_output->setPlainText(QString::fromStdString(problem));
                stop(tr("The program could not be captured."));
            });
        }
    });
}

void CaptureDialog::stop(const QString& status) {
    m_job.cancel();
    m_progress->hide();
    m_start->setText(tr("&Build and Run"));
    m_status->setText(status);
}

void CaptureDialog::list(std::shared_ptr<const trace::Capture> capture) {
    m_capture = std::move(capture);
    for (const trace::TracedLaunch& launch : m_capture->launches) {
        m_launches->addItem(QString::number(m_launches->count() + 1) + ". " +
                            QString::fromStdString(printable(summaryOf(launch))));
    }
    m_launches->setCurrentRow(static_cast<int>(m_capture->launchOfInterest().value_or(0)));
    m_output->setPlainText(QString::fromStdString(m_capture->printed + m_capture->printedErrors));
    const QString findings =
        m_capture->hasFindings() ? tr(" Open a launch to see its findings.") : tr(" There are no findings.");
    stop(QString::fromStdString(endingOf(*m_capture)) +
         (m_capture->launches.empty() ? tr(" It launched no kernel.") : findings));
}

const trace::TracedLaunch* CaptureDialog::chosenLaunch() const {
    const int row = m_launches->currentRow();
    const trace::TracedLaunch* const launch =
        m_capture && row >= 0 ? &m_capture->launches[m_capture->launches[row].repeats.value_or(row)] : nullptr;
    return launch != nullptr && launch->launch ? launch : nullptr;
}

void CaptureDialog::openChosen() {
    if (const trace::TracedLaunch* const launch = chosenLaunch()) {
        m_tabs.add({Document{recipeOf(*launch)}, FileKind::Document});
        hide();
    }
}

} // namespace warplens
