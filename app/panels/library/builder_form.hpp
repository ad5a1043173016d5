#pragma once

#include "core/lang/editing/source_builder.hpp"

#include <QWidget>

#include <array>

class QComboBox;
class QFormLayout;
class QLabel;
class QSpinBox;

namespace warplens {

/// A form for a tiled MMA, a tiled copy or a tensor map. Each change writes the source anew.
class BuilderForm : public QWidget {
    Q_OBJECT

public:
    explicit BuilderForm(const Catalogue& catalogue);

    /// Fills the form, once. Waiting until it is looked at keeps thousands of atoms out of the window's start.
    void prepare();

Q_SIGNALS:
    void written(const QString& source);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    enum class Kind : std::uint8_t { Mma, Copy, OperandCopy, TensorMap };

    void addFields();
    void addTensorMapFields();
    QComboBox* addChoice(const QString& label, const char* name, const QStringList& choices);
    /// One row with a box for each of `axes`.
    std::vector<QSpinBox*> addNumbers(const QString& label, const QString& name, const QStringList& axes,
                                      const std::vector<int>& values, int most);
    void showFields();
    void growTile();
    void write();
    [[nodiscard]] MmaPlan mmaPlan() const;
    [[nodiscard]] std::string source() const;

    const Catalogue& m_catalogue;
    QFormLayout* m_form = nullptr;
    QComboBox* m_kind = nullptr;
    QComboBox* m_mmaAtom = nullptr;
    std::vector<QSpinBox*> m_atoms;
    std::vector<QSpinBox*> m_mmaTile;
    QComboBox* m_operand = nullptr;
    QComboBox* m_matrixCopy = nullptr;
    QComboBox* m_copyAtom = nullptr;
    QComboBox* m_type = nullptr;
    std::vector<QSpinBox*> m_warps;
    std::vector<QSpinBox*> m_copyTile;
    QComboBox* m_order = nullptr;
    std::vector<QSpinBox*> m_tensor;
    std::vector<QSpinBox*> m_box;
    std::vector<QSpinBox*> m_boxStart;
    QComboBox* m_swizzle = nullptr;
    QLabel* m_problem = nullptr;
};

} // namespace warplens
