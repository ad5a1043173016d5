#pragma once

#include "core/figure/drawing/colours.hpp"

#include <QString>

#include <string_view>

class QBoxLayout;
class QLabel;
class QToolButton;
class QWidget;

namespace warplens {

/// The desktop's theme, as far as its colours tell.
[[nodiscard]] Theme systemTheme();

/// Sets the application's style, colours, font and icon, and the style sheet of `window` and all that it parents.
void applyAppearance(QWidget& window, Theme theme);

/// Writes a colour as "#rrggbb".
[[nodiscard]] QString cssColour(Rgb colour);

/// Escapes `text`, so that rich text shows it exactly as it is.
[[nodiscard]] QString toHtml(std::string_view text);
/// Escapes a tooltip, which Qt takes for rich text if it looks like that.
[[nodiscard]] QString toToolTip(const QString& text);
/// Escapes the text of a menu or a tab, where an ampersand marks a shortcut.
[[nodiscard]] QString toMenuText(QString text);

/// A label that wraps, can be selected, never reads its text as rich text, and does not widen its pane.
[[nodiscard]] QLabel* plainLabel(const char* name);

/// A button without a frame. `tip` is also its accessible name.
[[nodiscard]] QToolButton* flatButton(const char* name, const QString& text, const QString& tip);

/// A layout for `widget` with neither margins nor gaps.
QBoxLayout* tightLayout(QWidget* widget, Qt::Orientation orientation);

/// A widget in which `contents` takes all the room below `caption`.
[[nodiscard]] QWidget* captioned(QWidget* caption, QWidget* contents);

/// Scrolls `contents` up and down, without a frame.
[[nodiscard]] QWidget* scrollerOver(QWidget* contents);

enum class Severity : std::uint8_t { Note, Warning, Error };

/// Colours the label accordingly, or hides it if `text` is empty.
void showProblem(QLabel& label, const QString& text, Severity severity = Severity::Error);

} // namespace warplens
