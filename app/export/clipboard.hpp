#pragma once

#include "app/export/export_figure.hpp"

namespace warplens {

/// Puts an export on the clipboard, in the forms in which other programs look for that format.
void copyToClipboard(const std::string& bytes, Format format);

} // namespace warplens
