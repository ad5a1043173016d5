#pragma once

#include "core/kernel/frontend/top_level.hpp"
#include "core/kernel/frontend/translation_unit.hpp"
#include "core/kernel/ptx/source_lines.hpp"
#include "core/kernel/trace/source_outline.hpp"

namespace warplens::frontend {

/// The parameters in the `template <…>` that a declaration of the unit starts with, if it has one.
[[nodiscard]] std::vector<trace::TemplateParameter> templateParametersOf(const Declaration& declaration,
                                                                         const TranslationUnit& unit);

/// Outlines the functions of those of the unit's files that `lines` has, and the constants of all its files.
[[nodiscard]] trace::SourceOutline outlineOf(const TranslationUnit& unit, const ptx::SourceLines& lines);

} // namespace warplens::frontend
