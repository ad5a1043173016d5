#include "app/panels/kernel/kernel_pane.hpp"

#include "app/model/workspace.hpp"
#include "app/panels/kernel/named_field.hpp"
#include "app/widgets/appearance.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/trace/form.hpp"
#include "core/kernel/trace/template_arguments.hpp"

#include <QAbstractItemView>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QScrollArea>
#include <QScrollBar>
#include <QToolButton>

namespace warplens {
namespace {

std::vector<std::string> piecesOf(const std::string& text, std::string_view separators) {
    const std::vector<std::string_view> pieces = split(text, separators);
    return {pieces.begin(), pieces.end()};
}

template <class Item>
Item itemOr(const std::vector<Item>& items, std::size_t index) {
    return index < items.size() ? items[index] : Item();
}

} // namespace

KernelPane::KernelPane(Workspace& workspace)
    : m_workspace(workspace), m_sections(new QGridLayout), m_remark(plainLabel("kernelRemark")),
      m_kernel(new QComboBox), m_launch(new QComboBox), m_template(new FieldRows), m_arguments(new FieldRows) {
    setFocusProxy(m_kernel);
    m_remark->setProperty("quiet", true);
    auto* const launch = new FieldRows;
    m_grid = addField(*launch, "grid", tr("Grid"), tr("Up to three numbers, such as 2,2"));
    m_block = addField(*launch, "block", tr("Block"), tr("Up to three numbers, such as 16,16"));
    m_cluster = addField(*launch, "cluster", tr("Cluster"), tr("The blocks of a cluster, if the kernel does not say"));
    m_global = addField(*launch, "global", tr("Global"), tr("The global range, in SYCL's order"));
    m_local = addField(*launch, "local", tr("Local"), tr("The range of one work-group"));
    m_shared = addField(*launch, "sharedBytes", tr("Shared bytes"), tr("Bytes of dynamic shared memory"));
    m_shared->setValidator(new QIntValidator(0, 1 << 20, m_shared));
    auto* const compiler = new FieldRows;
    m_definitions = addField(*compiler, "definitions", tr("Defines"), tr("Macros, such as TILE=8 DEBUG"));
    m_folders =
        addField(*compiler, "includeFolders", tr("Includes"), tr("Folders of headers, with colons between them"));
    addSection(tr("Kernel"), makeKernelRow());
    addSection(tr("Template"), m_template);
    addSection(tr("Launch"), launch);
    addSection(tr("Arguments"), m_arguments);
    addSection(tr("Compiler"), compiler);
    m_sections->addWidget(m_remark, m_sections->rowCount(), 1);
    m_sections->setRowStretch(m_sections->rowCount(), 1);
    m_sections->setColumnStretch(1, 1);
    m_sections->setContentsMargins(10, 8, 0, 0);
    m_sections->setHorizontalSpacing(8);
    m_sections->setVerticalSpacing(6);
    auto* const contents = new QWidget;
    contents->setLayout(m_sections);
    auto* const scroller = static_cast<QScrollArea*>(scrollerOver(contents));
    // A scroll bar that came and went would change how the fields wrap, and so whether it is needed.
    scroller->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    tightLayout(this, Qt::Vertical)->addWidget(scroller);
    refresh();

    connect(&workspace, &Workspace::viewRested, this, &KernelPane::refresh);
    connect(&workspace, &Workspace::busyChanged, this, [this] {
        if (m_workspace.isTracing() != m_wasTracing) {
            refresh();
        }
    });
}

int KernelPane::comfortableHeight(int width) const {
    // The layout's own answer lags behind fields that were only just added.
    const QMargins margins = m_sections->contentsMargins();
    width -= margins.left() + findChild<QScrollArea*>()->verticalScrollBar()->sizeHint().width() +
             m_sections->horizontalSpacing() + m_sections->itemAt(0)->widget()->width();
    int height = margins.top() + m_sections->verticalSpacing();
    for (int row = 0; row < m_sections->rowCount(); ++row) {
        const QLayoutItem* const item = m_sections->itemAtPosition(row, 1);
        if (const QWidget* const fields = item != nullptr ? item->widget() : nullptr;
            fields != nullptr && !fields->isHidden()) {
            height += (fields->hasHeightForWidth() ? fields->heightForWidth(width) : fields->sizeHint().height()) +
                      m_sections->verticalSpacing();
        }
    }
    return height;
}

void KernelPane::addSection(const QString& title, QWidget* fields) {
    auto* const label = new QLabel(title);
    label->setProperty("quiet", true);
    label->setFixedSize(fontMetrics().horizontalAdvance(tr("Arguments")) + 2, 24);
    const int row = m_sections->count() / 2;
    m_sections->addWidget(label, row, 0, Qt::AlignTop);
    m_sections->addWidget(fields, row, 1);
}

void KernelPane::showSection(QWidget* fields, bool isShown) {
    m_sections->itemAt(m_sections->indexOf(fields) - 1)->widget()->setVisible(isShown);
    fields->setVisible(isShown);
}

NamedField* KernelPane::addField(FieldRows& rows, const QString& objectName, const QString& name,
                                 const QString& tip) const {
    auto* const field = new NamedField(objectName, name);
    field->setToolTip(toToolTip(tip));
    rows.add(field);
    connect(field, &QLineEdit::editingFinished, this, &KernelPane::apply);
    return field;
}

QWidget* KernelPane::makeKernelRow() {
    m_kernel->setObjectName("kernel");
    m_kernel->setAccessibleName(tr("Kernel"));
    m_kernel->setEditable(true);
    m_kernel->setInsertPolicy(QComboBox::NoInsert);
    m_kernel->setCompleter(nullptr);
    m_kernel->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_launch->setObjectName("launch");
    m_launch->setAccessibleName(tr("Launch"));
    m_launch->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    QToolButton* const add = flatButton("addLaunch", "+", tr("Adds a launch after this one, over the same buffers"));
    m_remove = flatButton("removeLaunch", "−", tr("Removes this launch"));
    auto* const widget = new QWidget;
    QBoxLayout* const row = tightLayout(widget, Qt::Horizontal);
    row->setSpacing(4);
    row->addWidget(m_kernel, 1);
    row->addWidget(m_launch);
    row->addWidget(m_remove);
    row->addWidget(add);

    connect(add, &QToolButton::clicked, this, [this] { changeLaunches(true); });
    connect(m_remove, &QToolButton::clicked, this, [this] { changeLaunches(false); });
    connect(m_kernel, &QComboBox::activated, this, [this] {
        m_kernel->lineEdit()->setModified(true);
        apply();
    });
    connect(m_kernel->lineEdit(), &QLineEdit::editingFinished, this, &KernelPane::apply);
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

std::string KernelPane::takeKernel() {
    const std::string name = m_kernel->currentText().trimmed().toStdString();
    const bool isOther = m_kernel->lineEdit()->isModified() && name != m_templateOwner;
    m_kernel->lineEdit()->setModified(false);
    std::vector<std::string> arguments;
    std::ranges::transform(m_template->fields(), std::back_inserter(arguments), &NamedField::take);
    return isOther || holds(name, "<") ? name : trace::withTemplateArguments(name, arguments);
}

void KernelPane::apply() {
    const QList<QLineEdit*> fields = findChildren<QLineEdit*>();
    if (std::ranges::none_of(fields, &QLineEdit::isModified)) {
        return;
    }
    TracePlan plan = m_workspace.recipe().plan;
    plan.launches.resize(std::max<std::size_t>(m_launch->count(), m_shown + 1));
    LaunchText& launch = plan.launches[m_shown];
    trace::takeGuesses(launch);
    plan.place.step = m_kernel->lineEdit()->isModified() ? 0 : plan.place.step;
    launch.kernel = takeKernel();
    launch.grid = m_grid->take();
    launch.block = m_block->take();
    launch.cluster = m_cluster->take();
    launch.global = m_global->take();
    launch.local = m_local->take();
    launch.sharedBytes = parseNumber(m_shared->take());
    // Until the kernel has compiled there are no fields for its arguments.
    launch.arguments.resize(m_arguments->fields().isEmpty() ? launch.arguments.size() : 0);
    for (NamedField* field : m_arguments->fields()) {
        if (const std::string text = field->take(); !text.empty()) {
            launch.arguments.push_back(field->accessibleName().toStdString() + '=' + text);
        }
    }
    setTypedFolders(plan, piecesOf(m_folders->take(), ":"));
    m_workspace.setPlan(std::move(plan), m_definitions->isModified() ? trace::definitionsIn(m_definitions->take())
                                                                     : m_workspace.recipe().options.definitions);
}

void KernelPane::refresh() {
    m_wasTracing = m_workspace.isTracing();
    if (!m_wasTracing) {
        return;
    }
    const Recipe& recipe = m_workspace.recipe();
    const std::shared_ptr<const trace::Form>& known = traceOf(m_workspace.result()).form;
    const trace::Form form = known ? *known : trace::Form();
    const std::size_t planned =
        recipe.plan.launches.empty() && form.isSycl ? form.kernels.size() : recipe.plan.launches.size();
    const auto count = static_cast<int>(std::clamp<std::size_t>(planned, 1, TracePlan::maxLaunches));
    m_shown = std::min<std::size_t>(recipe.plan.place.launch, count - 1);
    m_launch->clear();
    for (int launch = 1; launch <= count; ++launch) {
        m_launch->addItem(tr("Launch %1 of %2").arg(launch).arg(count));
    }
    m_launch->setCurrentIndex(static_cast<int>(m_shown));
    m_launch->setVisible(count > 1);
    m_remove->setVisible(count > 1);

    LaunchText given = itemOr(recipe.plan.launches, m_shown);
    trace::takeGuesses(given);
    trace::KernelChoice choice = itemOr(form.choices, m_shown);
    trace::LaunchForm launch = itemOr(form.launches, m_shown);
    if (trace::withoutTemplateArguments(launch.filled.kernel) != trace::withoutTemplateArguments(choice.name) &&
        !form.isSycl) {
        launch = {}; // It is that of another kernel, and the present one has not compiled yet.
    }
    // While a trace is under way, its form does not have the latest values yet.
    if (!m_workspace.isBusy()) {
        showKernel(form, choice.name.empty() ? given.kernel : choice.name);
        showQuestions(*m_template, "template-", choice.parameters);
        showQuestions(*m_arguments, "argument-", launch.questions);
    }
    for (qsizetype i = 0; i < std::min<qsizetype>(m_template->fields().size(), std::ssize(choice.parameters)); ++i) {
        m_template->fields()[i]->setNeeded(choice.parameters[i].guess.empty() &&
                                           m_template->fields()[i]->text().isEmpty());
    }
    m_grid->fill(given.grid, launch.filled.grid, "00,00,00");
    m_block->fill(given.block, launch.filled.block, "00,00,00");
    m_global->fill(given.global, launch.filled.global, "00,00,00");
    m_local->fill(given.local, launch.filled.local, "00,00,00");
    for (NamedField* field : {m_grid, m_block, m_global, m_local}) {
        field->setVisible(form.isSycl == (field == m_global || field == m_local));
    }
    m_shared->fill(given.sharedBytes ? std::to_string(*given.sharedBytes) : "",
                   std::to_string(launch.filled.sharedBytes.value_or(0)));
    m_shared->setVisible(launch.hasDynamicShared || given.sharedBytes);
    m_definitions->fill(join(recipe.options.definitions, " "), "", "NAME=VALUE");
    m_folders->fill(join(recipe.plan.includeFolders, ":"), "", "/a/b/folder");
    m_cluster->fill(given.cluster, "", "0,0,0");
    m_cluster->setVisible(!given.cluster.empty() ||
                          (!given.captured && (holds(recipe.source, "cluster.") || holds(recipe.source, "_cluster"))));
    const auto isGuessedMap = [](const trace::Question& question) {
        return question.given.empty() && question.guess.starts_with("TensorMap");
    };
    const QString guesses = std::ranges::any_of(launch.questions, isGuessedMap)
                                ? tr("Grey tensor maps are only examples. Shift+F5 captures the real ones.")
                                : tr("Grey values are guesses. Type over any of them.");
    m_remark->setText(given.captured ? tr("This launch was captured. To change it, capture the program again.")
                                     : guesses);
    m_remark->setVisible(launch.isGuessed || given.captured);
    m_kernel->parentWidget()->setEnabled(!given.captured);
    m_grid->parentWidget()->setEnabled(!given.captured);
    showSection(m_definitions->parentWidget(), !given.captured);
}

void KernelPane::showKernel(const trace::Form& form, const std::string& name) {
    m_templateOwner = name;
    if (m_kernel->lineEdit()->isModified() || m_kernel->view()->isVisible()) {
        return;
    }
    m_kernel->clear();
    for (const std::string& kernel : form.kernels) {
        m_kernel->addItem(
            QString::fromUtf8(form.isSycl ? std::string_view(kernel) : trace::withoutTemplateArguments(kernel)));
    }
    const QString chosen = QString::fromStdString(name);
    m_kernel->setCurrentIndex(std::max(0, m_kernel->findText(chosen)));
    m_kernel->setEditText(chosen.isEmpty() ? m_kernel->currentText() : chosen);
    m_kernel->lineEdit()->setCursorPosition(0);
}

void KernelPane::showQuestions(FieldRows& rows, const QString& prefix, std::span<const trace::Question> questions) {
    const auto nameOf = [](const NamedField* field) { return field->accessibleName().toStdString(); };
    if (!std::ranges::equal(rows.fields(), questions, {}, nameOf, &trace::Question::name)) {
        rows.clear();
        for (const trace::Question& question : questions) {
            const QString name = QString::fromStdString(question.name);
            addField(rows, prefix + name, name, {});
        }
    }
    for (qsizetype i = 0; const auto& [name, type, given, guess] : questions) {
        const QString help = holds(guess, "[")
                                 ? tr("\nfloat[8,8] holds 1…7 in turn. Add :0, :iota, :random or :3,1,4 for "
                                      "other contents. @name is an earlier buffer, and in.npy a file.\n"
                                      "Add -> out.npy to compare the result with that file.")
                                 : QString();
        rows.fields()[i]->setToolTip(
            toToolTip(QString::fromStdString(type) + ' ' + QString::fromStdString(name) + help));
        rows.fields()[i++]->fill(given, guess);
    }
    rows.updateGeometry();
    showSection(&rows, !questions.empty());
}

} // namespace warplens
