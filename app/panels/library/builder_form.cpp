#include "app/panels/library/builder_form.hpp"

#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"

#include <QComboBox>
#include <QEvent>
#include <QFormLayout>
#include <QLabel>
#include <QListView>
#include <QPushButton>
#include <QSpinBox>

namespace warplens {
namespace {

template <class Wanted>
QStringList atomsWhere(const Catalogue& catalogue, const Wanted& isWanted) {
    QStringList names;
    for (const CatalogueEntry& entry : catalogue.entries()) {
        if (isWanted(entry)) {
            names.append(QString::fromStdString(entry.name));
        }
    }
    return names;
}

} // namespace

BuilderForm::BuilderForm(const Catalogue& catalogue) : m_catalogue(catalogue) {
    setObjectName("builder");
}

void BuilderForm::prepare() {
    if (m_form == nullptr) {
        addFields();
        showFields();
        growTile();
    }
}

QComboBox* BuilderForm::addChoice(const QString& label, const char* name, const QStringList& choices) {
    auto* const box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(label);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setStyleSheet("combobox-popup: 0"); // A list that scrolls, in place of one as high as the screen.
    box->setMaxVisibleItems(20);
    box->setFont(
        embeddedFont(Font::Regular,
                     std::ranges::any_of(choices, [](const QString& choice) { return choice.size() > 30; }) ? 11 : 13));
    static_cast<QListView*>(box->view())->setUniformItemSizes(true);
    box->addItems(choices);
    box->view()->setMinimumWidth(choices.size() > 20 ? 420 : 280);
    m_form->addRow(label, box);
    return box;
}

std::vector<QSpinBox*> BuilderForm::addNumbers(const QString& label, const QString& name, const QStringList& axes,
                                               const std::vector<int>& values, int most) {
    auto* const row = new QWidget;
    auto* const layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    std::vector<QSpinBox*> boxes;
    for (const QString& axis : axes) {
        auto* const box = new QSpinBox;
        box->setObjectName(name + axis);
        box->setAccessibleName(axis.isEmpty() ? label : label + ": " + axis);
        box->setRange(1, most);
        box->setValue(values[boxes.size()]);
        box->setKeyboardTracking(false);
        layout->addWidget(box);
        boxes.push_back(box);
    }
    m_form->addRow(label, row);
    return boxes;
}

void BuilderForm::addFields() {
    m_form = new QFormLayout(this);
    m_form->setContentsMargins(10, 4, 8, 8);
    m_form->setRowWrapPolicy(QFormLayout::WrapAllRows);
    m_form->setVerticalSpacing(5);
    m_kind = addChoice(
        tr("What"), "buildKind",
        {tr("a tiled MMA"), tr("a tiled copy"), tr("a copy of an MMA's operand"), tr("a tensor map for TMA")});
    m_mmaAtom =
        addChoice(tr("MMA atom"), "buildAtom",
                  atomsWhere(m_catalogue, [](const CatalogueEntry& entry) { return entry.kind == AtomKind::Mma; }));
    m_mmaAtom->setCurrentText("SM80_16x8x16_F32F16F16F32_TN");
    m_atoms = addNumbers(tr("Warps (atoms) along M, N, K"), "atoms", {"M", "N", "K"}, {2, 2, 1}, 64);
    m_mmaTile = addNumbers(tr("Tile along M, N, K"), "tile", {"M", "N", "K"}, {32, 32, 16}, 4096);
    m_operand = addChoice(tr("Operand"), "buildOperand", {"A", "B", "C"});
    m_matrixCopy =
        addChoice(tr("Copy atom"), "buildMatrixCopy", atomsWhere(m_catalogue, [](const CatalogueEntry& entry) {
                      return entry.ptx.starts_with("ldmatrix") || entry.ptx.starts_with("stmatrix");
                  }));
    m_matrixCopy->setCurrentText("SM75_U32x4_LDSM_N");
    m_copyAtom = addChoice(tr("Copy atom"), "buildCopy",
                           {"UniversalCopy<uint128_t>", "UniversalCopy<uint64_t>", "UniversalCopy<uint32_t>",
                            "SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>", "SM80_CP_ASYNC_CACHEALWAYS<uint64_t>",
                            "SM80_CP_ASYNC_CACHEALWAYS<uint32_t>"});
    m_type = addChoice(tr("Element"), "buildType",
                       {"half_t", "bfloat16_t", "float", "tfloat32_t", "double", "int8_t", "float_e4m3_t"});
    m_warps = addNumbers(tr("Warps"), "copyWarps", {""}, {4}, 32);
    m_copyTile = addNumbers(tr("Tile: rows, columns"), "tile", {"Rows", "Columns"}, {16, 64}, 4096);
    m_order = addChoice(tr("In memory"), "buildOrder", {tr("row-major"), tr("column-major")});
    addTensorMapFields();
    auto* const button = new QPushButton(tr("Write the source"));
    button->setObjectName("write");
    button->setToolTip(tr("Any change in the form writes it too. Undo brings back the earlier text."));
    m_problem = plainLabel("buildProblem");
    m_problem->setContentsMargins(6, 4, 6, 4);
    m_problem->hide();
    m_form->addItem(new QSpacerItem(0, 6));
    m_form->addRow(button);
    m_form->addRow(m_problem);

    setFocusProxy(m_kind);
    connect(m_kind, &QComboBox::currentIndexChanged, this, &BuilderForm::showFields);
    connect(m_mmaAtom, &QComboBox::currentIndexChanged, this, &BuilderForm::growTile);
    for (const QSpinBox* box : m_atoms) {
        connect(box, &QSpinBox::valueChanged, this, &BuilderForm::growTile);
    }
    for (QSpinBox* box : m_copyTile) {

        box->setSingleStep(8);
    }
    for (QWidget* field : findChildren<QWidget*>()) {
        if (field->focusPolicy() == Qt::WheelFocus) {
            field->setFocusPolicy(Qt::StrongFocus);
            field->installEventFilter(this);
        }
    }
    for (const QComboBox* box : findChildren<QComboBox*>()) {
        connect(box, &QComboBox::currentIndexChanged, this, &BuilderForm::write);
    }
    for (const QSpinBox* box : findChildren<QSpinBox*>()) {
        connect(box, &QSpinBox::valueChanged, this, &BuilderForm::write);
    }
    connect(button, &QPushButton::clicked, this, &BuilderForm::write);
}

void BuilderForm::addTensorMapFields() {
    constexpr int maxExtent = 1 << 20;
    const QStringList axes{"Rows", "Columns"};
    m_tensor = addNumbers(tr("Tensor: rows, columns"), "tensor", axes, {256, 256}, maxExtent);
    m_box = addNumbers(tr("Box: rows, columns"), "box", axes, {16, 64}, 256);
    m_boxStart = addNumbers(tr("The box starts at row, column"), "boxStart", axes, {1, 1}, maxExtent);
    for (QSpinBox* box : m_boxStart) {
        box->setMinimum(-maxExtent);
        box->setValue(0);
    }
    for (QSpinBox* columns : {m_tensor[1], m_box[1], m_boxStart[1]}) {
        columns->setSingleStep(8);
    }
    m_swizzle = addChoice(tr("Swizzle"), "buildSwizzle", {tr("none"), tr("32 bytes"), tr("64 bytes"), tr("128 bytes")});
    m_swizzle->setCurrentIndex(3);
}

bool BuilderForm::eventFilter(QObject* watched, QEvent* event) {
    // A wheel that only passes over a field must not replace the source.
    return event->type() == QEvent::Wheel && !static_cast<QWidget*>(watched)->hasFocus();
}

void BuilderForm::showFields() {
    const auto kind = static_cast<Kind>(m_kind->currentIndex());
    const auto showRows = [&](bool isShown, std::initializer_list<QWidget*> fields) {
        for (QWidget* field : fields) {
            m_form->setRowVisible(field, isShown);
        }
    };
    showRows(kind == Kind::Mma || kind == Kind::OperandCopy,
             {m_mmaAtom, m_atoms[0]->parentWidget(), m_mmaTile[0]->parentWidget()});
    showRows(kind == Kind::OperandCopy, {m_operand, m_matrixCopy});
    showRows(kind == Kind::Copy, {m_copyAtom, m_warps[0]->parentWidget(), m_copyTile[0]->parentWidget(), m_order});
    showRows(kind == Kind::Copy || kind == Kind::TensorMap, {m_type});
    showRows(kind == Kind::TensorMap,
             {m_tensor[0]->parentWidget(), m_box[0]->parentWidget(), m_boxStart[0]->parentWidget(), m_swizzle});
}

MmaPlan BuilderForm::mmaPlan() const {
    MmaPlan plan{m_mmaAtom->currentText().toStdString()};
    std::ranges::transform(m_atoms, plan.atoms.items.begin(), &QSpinBox::value);
    std::ranges::transform(m_mmaTile, plan.tile.items.begin(), &QSpinBox::value);
    return plan;
}

void BuilderForm::growTile() {
    const PerAxis<std::int64_t> smallest = smallestTile(mmaPlan(), m_catalogue);
    for (std::size_t axis = 0; axis < m_mmaTile.size(); ++axis) {
        QSpinBox* const box = m_mmaTile[axis];
        const QSignalBlocker blocker(box);
        const auto step = static_cast<int>(smallest.items[axis]);
        const int value = (box->value() + step - 1) / step * step;
        box->setRange(step, std::max(step, 4096 / step * step));
        box->setSingleStep(step);
        box->setValue(value);
    }
}

std::string BuilderForm::source() const {
    switch (static_cast<Kind>(m_kind->currentIndex())) {
    case Kind::Copy:
        return sourceOf(CopyPlan{m_copyAtom->currentText().toStdString(),
                                 m_type->currentText().toStdString(),
                                 m_warps[0]->value(),
                                 {m_copyTile[0]->value(), m_copyTile[1]->value()},
                                 m_order->currentIndex() == 0},
                        m_catalogue);
    case Kind::OperandCopy:
        return sourceOfOperandCopy(mmaPlan(), mmaOperands[m_operand->currentIndex()],
                                   m_matrixCopy->currentText().toStdString(), m_catalogue);
    case Kind::TensorMap:
        return sourceOf(TensorMapPlan{m_type->currentText().toStdString(),
                                      {m_tensor[0]->value(), m_tensor[1]->value()},
                                      {m_box[0]->value(), m_box[1]->value()},
                                      {m_boxStart[0]->value(), m_boxStart[1]->value()},
                                      m_swizzle->currentIndex() == 0 ? 0 : 16 << m_swizzle->currentIndex()});
    case Kind::Mma:
        break;
    }
    return sourceOf(mmaPlan(), m_catalogue);
}

void BuilderForm::write() {
    m_mmaAtom->setToolTip(m_mmaAtom->currentText());
    try {
        Q_EMIT written(QString::fromStdString(source()));
        showProblem(*m_problem, {});
    } catch (const InputError& error) {
        showProblem(*m_problem, QString::fromStdString(describe(error.diagnostic(), asFields)));
    }
}

} // namespace warplens
