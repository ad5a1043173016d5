#pragma once

#include "core/figure/output/page.hpp"

#include <string>

namespace warplens {

enum class LatexForm : std::uint8_t {
    Standalone, ///< A document of one page, cropped to the figure.
    Fragment,   ///< A `tikzpicture` to `\input`.
};

/// Needs only pdflatex and TikZ.
[[nodiscard]] std::string toLatex(const Page& page, LatexForm form = LatexForm::Standalone);

} // namespace warplens
