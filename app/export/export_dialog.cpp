#include "app/export/export_dialog.hpp"

#include "app/export/clipboard.hpp"
#include "app/model/preferences.hpp"
#include "app/model/workspace.hpp"
#include "app/platform/files/files.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/dialogs.hpp"
#include "core/base/display.hpp"
#include "core/base/text.hpp"
#include "core/document/embedding.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>

namespace warplens {
namespace {

constexpr QSize previewSize(720, 560);
constexpr int settingsWidthPx = 270;
constexpr int fragmentRow = 4; ///< In the list of formats, after those of Format.
constexpr int wholePart = -1;  ///< Any other part is a grid's number.
constexpr int visiblePart = -2;
constexpr int shownPart = -3;

} // namespace

ExportDialog::ExportDialog(const Workspace& workspace, Preferences& preferences, const QString& path, QWidget* parent)
    : QDialog(parent), m_figure(workspace.figure()), m_view(workspace.view()),
      m_document(forEmbedding(workspace.documentOfFigure())), m_preferences(preferences),
      m_name(path.isEmpty() ? "figure" : QFileInfo(path).completeBaseName()), m_inputs(workspace.headerFiles() << path),
      m_format(new QComboBox), m_paper(new QComboBox), m_part(new QComboBox), m_scale(new QDoubleSpinBox),
      m_hasTitle(new QCheckBox(tr("&Title"))), m_hasLegend(new QCheckBox(tr("&Legend and notes"))),
      m_hasSource(new QCheckBox(tr("Include the source"))), m_hasSelection(new QCheckBox(tr("Show the selection"))),
      m_isOnWhite(new QCheckBox(tr("On white paper"))), m_inventory(plainLabel("inventory")), m_preview(new QLabel),
      m_size(plainLabel("size")), m_problem(plainLabel("exportProblem")), m_controls(new QWidget) {
    setWindowTitle(tr("Export Figure"));
    m_preview->setObjectName("preview");
    m_preview->setAccessibleName(tr("Preview"));
    m_preview->setAlignment(Qt::AlignCenter);
    m_preview->setMargin(8);
    auto* const desk = new QScrollArea;
    desk->setWidget(m_preview);
    desk->setWidgetResizable(true);
    desk->setFrameShape(QFrame::NoFrame);
    desk->setFixedSize(previewSize);
    m_size->setProperty("quiet", true);
    m_problem->setContentsMargins(6, 4, 6, 4);
    auto* const form = new QFormLayout(m_controls);
    form->setContentsMargins({});
    addFields(*form);

    auto* const buttons = new QHBoxLayout;
    const auto addButton = [&](const QString& text, const char* object, const auto& action) {
        auto* const button = new QPushButton(text);
        button->setObjectName(object);
        connect(button, &QPushButton::clicked, this, action);
        buttons->addWidget(button);
        return button;
    };
    addButton(tr("Cancel"), "cancel", [this] { reject(); });
    addButton(tr("Copy"), "copy", [this] { deliver({}); });
    QPushButton* const saveButton = addButton(tr("Save…"), "save", [this] { save(); });
    saveButton->setProperty("primary", true);

    auto* const side = new QVBoxLayout;
    side->addWidget(m_controls);
    side->addWidget(m_size);
    side->addWidget(m_problem);
    side->addStretch();
    side->addLayout(buttons);
    side->addStrut(settingsWidthPx);
    auto* const layout = new QHBoxLayout(this);
    layout->setSpacing(14);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    layout->addWidget(desk);
    layout->addLayout(side);
    saveButton->setDefault(true);
    connect(this, &QDialog::rejected, this, [this] { m_job.cancel(); });
    m_hasSelection->setVisible(!m_view.selection.empty());
    m_isOnWhite->setVisible(m_view.theme == Theme::Dark);
    refresh();
}

void ExportDialog::addFields(QFormLayout& form) {
    m_format->setObjectName("format");
    m_format->addItems({tr("PNG"), tr("SVG"), tr("PDF"), tr("LaTeX document"), tr("LaTeX to \\input")});
    m_format->setCurrentIndex(std::clamp(m_preferences.value("export/format").toInt(), 0, fragmentRow));
    m_paper->setObjectName("paper");
    m_paper->addItems({tr("any size"), tr("a column, 8.5 cm"), tr("a page, 17.6 cm"), tr("a slide, 16:9")});
    m_paper->setCurrentIndex(std::clamp(m_preferences.value("export/paper").toInt(), 0, m_paper->count() - 1));
    m_hasTitle->setObjectName("hasTitle");
    m_hasLegend->setObjectName("hasLegend");
    m_hasTitle->setChecked(!m_preferences.value("export/withoutTitle").toBool());
    m_hasLegend->setChecked(!m_preferences.value("export/withoutLegend").toBool());
    m_part->setObjectName("part");
    m_part->addItem(tr("the whole figure"), wholePart);
    if (m_document.viewpoint) {
        m_part->addItem(tr("the visible part"), visiblePart);
    }
    for (int grid = 0; m_figure->grids.size() > 1 && grid < std::ssize(m_figure->grids); ++grid) {
        m_part->addItem(tr("only %1").arg(QString::fromStdString(m_figure->grids[grid].name)), grid);
    }
    if (m_view.onlyGrids.size() > 1) {
        m_part->addItem(tr("the grids that are shown"), shownPart);
        m_part->setCurrentIndex(m_part->count() - 1);
    } else if (!m_view.onlyGrids.empty()) {
        m_part->setCurrentIndex(std::max(0, m_part->findData(static_cast<int>(m_view.onlyGrids.front()))));
    }
    m_scale->setObjectName("scale");
    m_scale->setRange(Page::minScale, Page::maxScale);
    m_scale->setSingleStep(0.25);
    m_scale->setSuffix(" ×");
    m_scale->setValue(1);
    m_scale->setKeyboardTracking(false);
    m_hasSource->setObjectName("hasSource");
    // It is not remembered, lest the next picture carry another source unnoticed.
    m_hasSource->setToolTip(tr("Opening the picture in warplens then restores this view."));
    constexpr std::size_t maxListed = 12;
    const std::vector<std::string> inventory = inventoryOf(m_document);
    m_inventory->setText(tr("Whoever gets the picture can read:\n• %1")
                             .arg(QString::fromStdString(join(abridged(inventory, maxListed), "\n• "))));
    m_inventory->setToolTip(toToolTip(QString::fromStdString(join(inventory, "; "))));
    m_inventory->setProperty("severity", "warning");
    m_inventory->setContentsMargins(6, 4, 6, 4);
    m_inventory->setFixedWidth(settingsWidthPx);
    m_hasSelection->setChecked(true);
    m_isOnWhite->setChecked(true);
    form.addRow(tr("&Format"), m_format);
    form.addRow(tr("F&or"), m_paper);
    form.addRow(tr("&Part"), m_part);
    form.addRow(tr("&Scale"), m_scale);
    form.addRow(m_hasTitle);
    form.addRow(m_hasLegend);
    form.addRow(m_hasSelection);
    form.addRow(m_isOnWhite);
    form.addRow(m_hasSource);
    form.addRow(m_inventory);

    for (const QComboBox* list : {m_format, m_paper, m_part}) {
        connect(list, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    }
    connect(m_scale, &QDoubleSpinBox::valueChanged, this, &ExportDialog::refresh);
    connect(m_hasSelection, &QCheckBox::toggled, this, [this](bool isShown) {
        m_document.selection = isShown ? m_view.selection : Selection();
        refresh();
    });
    for (const QCheckBox* box : {m_hasTitle, m_hasLegend, m_hasSource, m_isOnWhite}) {
        connect(box, &QCheckBox::toggled, this, &ExportDialog::refresh);
    }
}

View ExportDialog::view() const {
    View view = m_view;
    view.selection = m_document.selection;
    view.theme = m_isOnWhite->isChecked() ? Theme::Light : view.theme;
    if (const int part = m_part->currentData().toInt(); part >= 0) {
        view.onlyGrids = {static_cast<std::size_t>(part)};
    } else if (part == wholePart) {
        view.onlyGrids.clear();
    }
    return view;
}

ExportOptions ExportDialog::options() const {
    const bool isFragment = m_format->currentIndex() == fragmentRow;
    return {
        isFragment ? Format::Latex : static_cast<Format>(m_format->currentIndex()),
        {m_scale->value(),
         m_part->currentData().toInt() == visiblePart ? m_document.viewpoint : std::nullopt,
         m_paper->currentIndex() > 0 ? std::optional(static_cast<Paper>(m_paper->currentIndex() - 1)) : std::nullopt,
         {m_hasTitle->isChecked(), m_hasLegend->isChecked()}},
        isFragment ? LatexForm::Fragment : LatexForm::Standalone,
        m_hasSource->isChecked() && canCarrySource(static_cast<Format>(m_format->currentIndex()))
            ? std::optional(m_document)
            : std::nullopt};
}

void ExportDialog::refresh() {
    const ExportOptions chosen = options();
    m_hasSource->setEnabled(canCarrySource(chosen.format));
    m_inventory->setVisible(chosen.document.has_value());
    m_scale->setEnabled(!chosen.page.paper || chosen.format == Format::Png);
    // Some displays report a size that they do not have.
    const double reported = screen()->physicalDotsPerInch();
    const PreviewScreen shownOn{reported >= 72 && reported <= 200 ? reported : 96, devicePixelRatioF(),
                                previewSize.width() - 36.0};
    m_job.preview(m_figure, view(), chosen, shownOn, [this](const Preview& preview) { showPreview(preview); });
}

void ExportDialog::showPreview(const Preview& preview) {
    m_preview->setPixmap(QPixmap::fromImage(preview.image));
    const QString printed = tr("%1 × %2 cm").arg(preview.cm.width(), 0, 'f', 1).arg(preview.cm.height(), 0, 'f', 1);
    const QString pixels = preview.pixels.isEmpty()
                               ? QString()
                               : tr(", %1 × %2 pixels").arg(preview.pixels.width()).arg(preview.pixels.height());
    const QString shown =
        preview.zoom < 1 ? tr("Shown at %1% of that.").arg(qRound(100 * preview.zoom)) : tr("Shown at true size.");
    m_size->setText(preview.image.isNull() ? QString() : printed + pixels + '\n' + shown);
    showProblem(*m_problem, QString::fromStdString(preview.remark), Severity::Warning);
}

void ExportDialog::save() {
    const QString ending = QString::fromStdString(std::string(formatNames[options().format]));
    const QString folder = m_preferences.value("export/folder").toString();
    const QString path = askWhereToSave(this, windowTitle(), (folder.isEmpty() ? "" : folder + '/') + m_name,
                                        m_format->currentText(), ending);
    if (!path.isEmpty()) {
        m_preferences.setValue("export/folder", QFileInfo(path).absolutePath());
        deliver(path);
    }
}

void ExportDialog::deliver(const QString& path) {
    m_preferences.setValue("export/format", m_format->currentIndex());
    m_preferences.setValue("export/paper", m_paper->currentIndex());
    m_preferences.setValue("export/withoutTitle", !m_hasTitle->isChecked());
    m_preferences.setValue("export/withoutLegend", !m_hasLegend->isChecked());
    ExportOptions chosen = options();
    // An ending that the user typed outweighs the list.
    if (const std::string ending = QFileInfo(path).suffix().toLower().toStdString();
        std::ranges::count(formatNames.words, ending) > 0) {
        chosen.format = formatNames.parse(ending);
    }
    const auto fail = [this](const Diagnostic& error) {
        m_controls->setEnabled(true);
        showProblem(*m_problem, QString::fromStdString(describe(error, asFields)));
    };
    const auto finish = [this, path, fail, format = chosen.format](const Exported& exported) {
        try {
            if (path.isEmpty()) {
                copyToClipboard(exported.bytes, format);
            } else {
                requireNoneOf(m_inputs, path);
                writeFile(path.toStdString(), exported.bytes);
            }
            m_outcome = path.isEmpty() ? tr("Copied the figure as %1").arg(m_format->currentText())
                                       : tr("Exported %1").arg(path);
            accept();
        } catch (const InputError& error) {
            fail(error.diagnostic());
        }
    };
    m_controls->setEnabled(false);
    m_size->setText(tr("Exporting…"));
    m_job.run(m_figure, view(), chosen, finish, fail);
}

} // namespace warplens
