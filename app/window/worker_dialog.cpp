#include "app/window/worker_dialog.hpp"

#include "app/widgets/appearance.hpp"
#include "core/base/text.hpp"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

namespace warplens {

WorkerDialog::WorkerDialog(GpuSession& session, QWidget* parent)
    : QDialog(parent), m_session(session), m_command(new QLineEdit(QString::fromStdString(session.options().command))),
      m_device(new QComboBox), m_timeout(new QSpinBox), m_status(plainLabel("workerStatus")) {
    setWindowTitle(tr("Worker and Device"));
    setMinimumWidth(520);
    m_command->setObjectName("workerCommand");
    m_command->setPlaceholderText(tr("This machine"));
    QLabel* const help = plainLabel("workerHelp");
    help->setProperty("quiet", true);
    help->setText(tr("Copy warplens-probe to another machine to measure there:\n"
                     "ssh gpubox ./warplens-probe\nssh cluster srun -u --gpus=1 ./warplens-probe"));
    m_device->setObjectName("device");
    m_device->setAccessibleName(tr("GPU"));
    m_device->addItem(tr("Number %1").arg(session.options().device), session.options().device);
    auto* const find = new QPushButton(tr("&Find GPUs"));
    find->setObjectName("findDevices");
    find->setAutoDefault(false);
    m_timeout->setRange(1, 1'000'000);
    m_timeout->setSuffix(tr(" s"));
    m_timeout->setValue(static_cast<int>(session.options().timeoutSeconds));
    m_timeout->setToolTip(tr("For each answer of the worker, its first included. A Slurm queue may need long."));
    m_status->setMinimumHeight(3 * fontMetrics().height());
    m_status->setAlignment(Qt::AlignTop);
    auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);

    auto* const devices = new QHBoxLayout;
    devices->addWidget(m_device, 1);
    devices->addWidget(find);
    auto* const form = new QFormLayout(this);
    form->addRow(tr("&Command"), m_command);
    form->addRow(QString(), help);
    form->addRow(tr("&Wait up to"), m_timeout);
    form->addRow(tr("GPU"), devices);
    form->addRow(QString(), m_status);
    form->addRow(buttons);

    connect(find, &QPushButton::clicked, this, &WorkerDialog::findDevices);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

WorkerOptions WorkerDialog::options() const {
    return {m_command->text().trimmed().toStdString(), static_cast<double>(m_timeout->value()),
            m_device->currentData().toInt()};
}

void WorkerDialog::accept() {
    m_session.setOptions(options());
    QDialog::accept();
}

void WorkerDialog::findDevices() {
    m_status->setText(tr("Starting the worker…"));
    m_session.submit(m_search, [this, chosen = options()](WarmWorker& worker, const LatestJob::Context& job) {
        Greeting greeting;
        try {
            greeting = worker.greeting(chosen, job.cancellation());
        } catch (const std::exception& error) {
            greeting.problem = error.what();
        }
        job.reply([this, greeting] { showGreeting(greeting); });
    });
}

void WorkerDialog::showGreeting(const Greeting& greeting) {
    if (!greeting.problem.empty() || greeting.devices.empty()) {
        m_status->setText(tr("No GPU: %1.").arg(QString::fromStdString(printable(greeting.problem))));
        return;
    }
    const int chosen = m_device->currentData().toInt();
    m_device->clear();
    for (const auto& [name, sm, sharedBytes] : greeting.devices) {
        m_device->addItem(QString("%1: %3 (sm_%2)").arg(m_device->count()).arg(sm).arg(QString::fromStdString(name)),
                          m_device->count());
    }
    m_device->setCurrentIndex(std::max(0, m_device->findData(chosen)));
    m_status->setText(
        tr("The worker answers. Its driver supports CUDA %1.").arg(QString::fromStdString(greeting.cudaVersion)));
}

} // namespace warplens
