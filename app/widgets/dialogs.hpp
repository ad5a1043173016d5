#pragma once

#include "core/base/diagnostic.hpp"
#include "core/figure/model/view.hpp"

#include <QString>

#include <optional>

class QWidget;

namespace warplens {

struct Figure;

/// Shows the waiting cursor while it lives.
class WaitCursor {
public:
    WaitCursor();
    WaitCursor(const WaitCursor&) = delete;
    WaitCursor& operator=(const WaitCursor&) = delete;
    ~WaitCursor();
};

void complain(QWidget* parent, const QString& title, const InputError& error);

/// Returns the chosen path, or nothing if the user cancels. `suggestion` has no ending, and a name without one gets
/// `ending`.
[[nodiscard]] QString askWhereToSave(QWidget* parent, const QString& title, const QString& suggestion,
                                     const QString& kind, const QString& ending);

enum class Unsaved : std::uint8_t { Save, Discard, Cancel };
[[nodiscard]] Unsaved askAboutUnsaved(QWidget* parent, const QString& name);

/// Asks for a cell or a thread of `figure` until it gets one or is cancelled.
[[nodiscard]] std::optional<Selection> askWhereToGo(QWidget* parent, const Figure& figure);

void showControls(QWidget* parent);
void showAbout(QWidget* parent);

/// Throws InputError if `output` is one of the files that a figure is made from.
void requireNoneOf(const QStringList& inputs, const QString& output);

} // namespace warplens
