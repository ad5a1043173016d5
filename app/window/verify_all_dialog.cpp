#include "app/window/verify_all_dialog.hpp"

#include "app/platform/files/files.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/dialogs.hpp"
#include "core/base/text.hpp"
#include "gpu/verify/report.hpp"

#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace warplens {

void saveReport(QWidget* parent, const Verification& verification, const Figure* figure, const QStringList& inputs) {
    const QString path = askWhereToSave(parent, QObject::tr("Save Report"), "report",
                                        QObject::tr("Text, or JSON if named .json"), "txt");
    try {
        if (!path.isEmpty()) {
            requireNoneOf(inputs, path);
            writeFile(path.toStdString(), path.endsWith(".json") ? jsonReport(verification, figure)
                                                                 : textReport(verification, figure, SIZE_MAX));
        }
    } catch (const InputError& error) {
        complain(parent, QObject::tr("Could not save the report"), error);
    }
}

VerifyAllDialog::VerifyAllDialog(GpuSession& session, const Catalogue& catalogue, QWidget* parent)
    : QDialog(parent), m_status(plainLabel("allStatus")), m_progress(new QProgressBar), m_list(new QTreeWidget) {
    setWindowTitle(tr("Verify All Atoms"));
    resize(820, 480);
    m_status->setText(tr("Starting the worker…"));
    m_progress->setObjectName("allProgress");
    m_progress->setRange(0, static_cast<int>(catalogue.entries().size()));
    m_progress->setValue(0);
    m_progress->setFormat(tr("%v of %m"));
    m_list->setObjectName("allExceptions");
    m_list->setAccessibleName(tr("Atoms that differ or were not measured"));
    m_list->setHeaderLabels({tr("Atoms that differ or were not measured"), tr("Why")});
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->header()->resizeSection(0, 360);
    auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    m_save = buttons->addButton(tr("&Save Report…"), QDialogButtonBox::ActionRole);
    m_save->setObjectName("saveAll");
    m_save->setEnabled(false);
    auto* const layout = new QVBoxLayout(this);
    layout->addWidget(m_status);
    layout->addWidget(m_progress);
    layout->addWidget(m_list, 1);
    layout->addWidget(buttons);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_save, &QPushButton::clicked, this, [this] { saveReport(this, *m_result, nullptr); });

    session.submit(
        m_run, [this, &catalogue, options = session.options()](WarmWorker& worker, const LatestJob::Context& job) {
            try {
                const Progress progress = [&](const Verdict& verdict) { job.reply([this, verdict] { add(verdict); }); };
                const auto result = std::make_shared<const Verification>(
                    worker.verify(allClaims(catalogue), options, job.cancellation(), progress));
                job.reply([this, result] { finish(result, {}); });
            } catch (const std::exception& error) {
                job.reply([this, problem = std::string(error.what())] { finish(nullptr, problem); });
            }
        });
}

void VerifyAllDialog::add(const Verdict& verdict) {
    m_verdicts.push_back(verdict);
    m_progress->setValue(static_cast<int>(m_verdicts.size()));
    m_status->setText(tr("Measuring: %1").arg(QString::fromStdString(verdictCounts(m_verdicts))));
    if (!verdict.evidence || !verdict.evidence->matches) {
        const std::string why = verdict.evidence ? summary(*verdict.evidence) : "Not measured: " + verdict.whyNot;
        auto* const item = new QTreeWidgetItem({QString::fromStdString(verdict.atom), QString::fromStdString(why)});
        item->setToolTip(1, toToolTip(item->text(1)));
        m_list->insertTopLevelItem(verdict.evidence ? 0 : m_list->topLevelItemCount(), item);
    }
}

void VerifyAllDialog::finish(std::shared_ptr<const Verification> result, const std::string& problem) {
    m_result = std::move(result);
    m_save->setEnabled(m_result != nullptr);
    m_status->setText(m_result ? tr("Measured now on %1: %2.")
                                     .arg(QString::fromStdString(m_result->recording.device),
                                          QString::fromStdString(verdictCounts(m_result->verdicts)))
                               : tr("The run stopped: %1.").arg(QString::fromStdString(printable(problem))));
}

} // namespace warplens
