#include "app/panels/kernel/kernel_pane.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "core/base/text.hpp"
#include "core/kernel/trace/form.hpp"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

#include <filesystem>

namespace warplens {
namespace {

constexpr int labelWidthPx = 74;

QFormLayout* newForm() {
    auto* const form = new QFormLayout;
    form->setContentsMargins({});
    form->setHorizontalSpacing(4);
    form->setVerticalSpacing(4);
    return form;
}

QLabel* labelOf(const QString& text) {
    auto* const label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(label->fontMetrics().elidedText(text, Qt::ElideMiddle, labelWidthPx));
    label->setFixedWidth(labelWidthPx);
    return label;
}

/// Leaves alone what is being typed.
void fill(QLineEdit& field, const std::string& text, const std::string& guess) {
    if (!field.isModified() && field.text().toStdString() != text) {
        field.setText(QString::fromStdString(text));
    }
    field.setPlaceholderText(QString::fromStdString(guess));
}

std::string take(QLineEdit& field) {
    field.setModified(false);
    return field.text().trimmed().toStdString();
}

std::vector<std::string> piecesOf(const std::string& text, std::string_view separators) {
    const std::vector<std::string_view> pieces = split(text, separators);
    return {pieces.begin(), pieces.end()};
}

} // namespace

KernelPane::KernelPane(Workspace& workspace)
    : m_workspace(workspace), m_traces(new QCheckBox(tr("Trace a kernel of this source"))),
      m_remark(plainLabel("kernelRemark")), m_fields(new QWidget), m_form(newForm()), m_questions(newForm()),
      m_launch(new QComboBox), m_kernel(new QComboBox) {
    setFocusProxy(m_traces);
    m_traces->setObjectName("traces");
    m_remark->setProperty("quiet", true);
    m_kernel->setObjectName("kernel");
    m_kernel->setAccessibleName(tr("Kernel"));
    m_kernel->setToolTip(tr("A template takes its arguments here, as in sum<float, 256>"));
    m_kernel->setEditable(true);
    m_kernel->setInsertPolicy(QComboBox::NoInsert);
    m_kernel->setCompleter(nullptr);
    m_kernel->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_form->addRow(labelOf(tr("Launch")), makeLaunchRow());
    m_form->addRow(labelOf(tr("Kernel")), m_kernel);
    m_grid = addField(*m_form, "grid", tr("Grid"), tr("Up to three numbers, such as 2,2"));
    m_block = addField(*m_form, "block", tr("Block"), tr("Up to three numbers, such as 16,16"));
    m_global = addField(*m_form, "global", tr("Global"), tr("The global range, in SYCL's order"));
    m_local = addField(*m_form, "local", tr("Local"), tr("The range of one work-group"));
    m_shared = addField(*m_form, "sharedBytes", tr("Shared"), tr("Bytes of dynamic shared memory"));
    m_shared->setValidator(new QIntValidator(0, 1 << 20, m_shared));
    QFormLayout* const compiling = newForm();
    m_definitions = addField(*compiling, "definitions", tr("Defines"), tr("Macros, such as TILE=8 DEBUG"));
    m_folders =
        addField(*compiling, "includeFolders", tr("Includes"), tr("Folders of headers, with colons between them"));
    auto* const fields = new QVBoxLayout(m_fields);
    fields->setContentsMargins({});
    fields->setSpacing(12);
    for (QFormLayout* form : {m_form, m_questions, compiling}) {
        fields->addLayout(form);
    }

    auto* const contents = new QWidget;
    auto* const column = new QVBoxLayout(contents);
    column->setContentsMargins(8, 4, 6, 4);
    column->addWidget(m_traces);
    column->addWidget(m_fields);
    column->addWidget(m_remark);
    column->addStretch(1);
    auto* const whole = new QVBoxLayout(this);
    whole->setContentsMargins({});
    whole->addWidget(scrollerOver(contents));
    refresh();

    connect(m_traces, &QCheckBox::clicked, this,
            [this](bool isOn) { m_workspace.chooseView(isOn ? traceView.name : defaultView); });
    connect(m_kernel, &QComboBox::activated, this, [this] {
        m_kernel->lineEdit()->setModified(true);
        apply();
    });
    connect(m_kernel->lineEdit(), &QLineEdit::editingFinished, this, &KernelPane::apply);
    connect(&workspace, &Workspace::viewRested, this, &KernelPane::refresh);
    connect(&workspace, &Workspace::busyChanged, this, [this] {
        if (m_workspace.isTracing() != m_wasTracing) {
            refresh();
        }
    });
}

QLineEdit* KernelPane::addField(QFormLayout& form, const QString& objectName, const QString& label,
                                const QString& tip) const {
    auto* const field = new QLineEdit;
    field->setObjectName(objectName);
    field->setAccessibleName(label);
    field->setToolTip(toToolTip(tip));
    form.addRow(labelOf(label), field);
    connect(field, &QLineEdit::editingFinished, this, &KernelPane::apply);
    return field;
}

QWidget* KernelPane::makeLaunchRow() {
    auto* const widget = new QWidget;
    auto* const row = new QHBoxLayout(widget);
    row->setContentsMargins({});
    row->setSpacing(2);
    m_launch->setObjectName("launch");
    m_launch->setAccessibleName(tr("Launch"));
    row->addWidget(m_launch, 1);
    const auto addButton = [&](const char* name, const QString& text, const QString& tip, bool adds) {
        auto* const button = new QToolButton;
        button->setObjectName(name);
        button->setText(text);
        button->setToolTip(tip);
        button->setAccessibleName(tip);
        button->setProperty("flat", true);
        row->addWidget(button);
        connect(button, &QToolButton::clicked, this, [this, adds] { changeLaunches(adds); });
        return button;
    };
    addButton("addLaunch", "+", tr("Adds a launch after this one, over the same buffers"), true);
    m_remove = addButton("removeLaunch", "−", tr("Removes this launch"), false);
    connect(m_launch, &QComboBox::activated, this, [this](int launch) {
        TracePlace place = m_workspace.recipe().plan.place;
        place.launch = launch;
        place.block = 0;
        place.step = 0;
        m_workspace.setPlace(place);
    });
    return widget;
}

void KernelPane::changeLaunches(bool adds) {
    TracePlan plan = m_workspace.recipe().plan;
    plan.launches.resize(std::max<std::size_t>(m_launch->count(), m_shown + 1));
    const auto at = plan.launches.begin() + static_cast<std::ptrdiff_t>(m_shown);
    const auto next = adds ? plan.launches.emplace(at + 1) : plan.launches.erase(at);
    plan.place = {std::min<std::size_t>(next - plan.launches.begin(), plan.launches.size() - 1)};
    m_workspace.setPlan(std::move(plan), m_workspace.recipe().options.definitions);
}

void KernelPane::apply() {
    const QList<QLineEdit*> fields = findChildren<QLineEdit*>();
    if (std::ranges::none_of(fields, &QLineEdit::isModified)) {
        return;
    }
    TracePlan plan = m_workspace.recipe().plan;
    plan.launches.resize(std::max<std::size_t>(m_launch->count(), m_shown + 1));
    LaunchText& launch = plan.launches[m_shown];
    const bool isOtherKernel = m_kernel->lineEdit()->isModified();
    launch.kernel = take(*m_kernel->lineEdit());
    launch.grid = take(*m_grid);
    launch.block = take(*m_block);
    launch.global = take(*m_global);
    launch.local = take(*m_local);
    launch.sharedBytes = parseNumber(take(*m_shared));
    // Until the kernel has compiled there are no fields for its arguments.
    launch.arguments.resize(m_answers.isEmpty() ? launch.arguments.size() : 0);
    for (QLineEdit* answer : m_answers) {
        if (const std::string text = take(*answer); !text.empty()) {
            launch.arguments.push_back(answer->accessibleName().toStdString() + '=' + text);
        }
    }
    plan.place.step = isOtherKernel ? 0 : plan.place.step;
    // A folder that the user types is thereby allowed, unlike one that a document brought.
    const std::vector<std::string> before = std::exchange(plan.includeFolders, piecesOf(take(*m_folders), ":"));
    for (const std::string& folder : plan.includeFolders) {
        if (std::ranges::count(before, folder) == 0) {
            plan.access.allowedFolders.push_back(std::filesystem::absolute(folder));
        }
    }
    m_workspace.setPlan(std::move(plan), m_definitions->isModified() ? trace::definitionsIn(take(*m_definitions))
                                                                     : m_workspace.recipe().options.definitions);
}

void KernelPane::refresh() {
    const bool isTracing = m_workspace.isTracing();
    m_traces->setChecked(isTracing);
    m_fields->setVisible(isTracing);
    m_remark->setText(QString::fromUtf8(traceView.summary));
    if (isTracing) {
        const std::shared_ptr<const trace::Form>& form = traceOf(m_workspace.result()).form;
        showLaunch(form ? *form : trace::Form());
    }
    if (!std::exchange(m_wasTracing, isTracing) && isTracing) {
        Q_EMIT needed();
    }
}

void KernelPane::showLaunch(const trace::Form& form) {
    const Recipe& recipe = m_workspace.recipe();
    const std::vector<LaunchText>& all = recipe.plan.launches;
    const int count =
        std::max(1, static_cast<int>(all.empty() && form.isSycl ? std::min(form.kernels.size(), TracePlan::maxLaunches)
                                                                : all.size()));
    m_shown = std::min<std::size_t>(recipe.plan.place.launch, count - 1);
    m_launch->clear();
    for (int launch = 1; launch <= count; ++launch) {
        m_launch->addItem(tr("%1 of %2").arg(launch).arg(count));
    }
    m_launch->setCurrentIndex(static_cast<int>(m_shown));
    m_remove->setEnabled(count > 1);

    const LaunchText given = m_shown < all.size() ? all[m_shown] : LaunchText();
    const trace::LaunchForm launch = m_shown < form.launches.size() ? form.launches[m_shown] : trace::LaunchForm();
    if (!m_kernel->lineEdit()->isModified() && !m_kernel->view()->isVisible()) {
        m_kernel->clear();
        for (const std::string& kernel : form.kernels) {
            m_kernel->addItem(QString::fromStdString(kernel));
        }
        const QString chosen = QString::fromStdString(
            launch.filled.kernel.empty() || m_workspace.error() ? given.kernel : launch.filled.kernel);
        m_kernel->setCurrentIndex(std::max(0, m_kernel->findText(chosen)));
        m_kernel->setEditText(chosen.isEmpty() ? m_kernel->currentText() : chosen);
        m_kernel->lineEdit()->setCursorPosition(0);
    }
    fill(*m_grid, given.grid, launch.filled.grid);
    fill(*m_block, given.block, launch.filled.block);
    fill(*m_global, given.global, launch.filled.global);
    fill(*m_local, given.local, launch.filled.local);
    for (QLineEdit* field : {m_grid, m_block, m_global, m_local}) {
        m_form->setRowVisible(field, form.isSycl == (field == m_global || field == m_local));
    }
    fill(*m_shared, given.sharedBytes ? std::to_string(*given.sharedBytes) : "",
         std::to_string(launch.filled.sharedBytes.value_or(0)));
    m_form->setRowVisible(m_shared, launch.hasDynamicShared || given.sharedBytes);
    fill(*m_definitions, join(recipe.options.definitions, " "), "NAME=VALUE");
    fill(*m_folders, join(recipe.plan.includeFolders, ":"), "");
    showQuestions(launch);
    m_remark->setText(
        (launch.isGuessed ? tr("Grey values are guesses, and a finding may be their fault.\n\n") : QString()) +
        tr("float[8,8] holds 1…7 in turn. Add :0, :iota, :random or :3,1,4 for other contents. @name is an earlier "
           "buffer."));
}

void KernelPane::showQuestions(const trace::LaunchForm& launch) {
    const auto nameOf = [](const QLineEdit* field) { return field->accessibleName().toStdString(); };
    if (!std::ranges::equal(m_answers, launch.questions, {}, nameOf, &trace::Question::name)) {
        for (const QLineEdit* answer : std::exchange(m_answers, {})) {
            answer->disconnect(this);
            m_questions->removeRow(0);
        }
        for (const trace::Question& question : launch.questions) {
            const QString name = QString::fromStdString(question.name);
            m_answers.append(addField(*m_questions, "argument-" + name, name, {}));
        }
    }
    for (qsizetype i = 0; const auto& [name, type, given, guess] : launch.questions) {
        m_answers[i]->setToolTip(
            toToolTip(QString::fromStdString(type).append(' ').append(QString::fromStdString(name))));
        fill(*m_answers[i++], given, guess);
    }
}

} // namespace warplens
