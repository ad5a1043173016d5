#pragma once

// `docs/lessons.md` has the format of the files in `resources/lessons/`.

#include "core/document/document.hpp"
#include "core/views/common/result.hpp"

namespace warplens {

struct LessonStep {
    std::string text;  ///< Its text, in which each `{fact}` is still to be filled in.
    std::string input; ///< The name of its source. Steps that share one keep the reader's edits.
    Document document;
    std::string line; ///< The step goes to the kernel's line that contains this text.
    std::size_t pass = 0;
    std::string cell;               ///< The cell to select, written as for `--at`.
    std::vector<std::string> grids; ///< The names of the grids that it shows. None stands for all.
    bool goesToFinding = false;
    bool showsInspector = false;
    bool showsForm = false;
    bool showsCode = false;
};

struct Lesson {
    std::string title;
    std::vector<LessonStep> steps;
};

/// Throws InputError.
[[nodiscard]] Lesson parseLesson(std::string_view text);
[[nodiscard]] std::vector<Lesson> builtInLessons();

/// Finds the step's line in the trace. If an edit has removed that line, the result's own place is returned.
[[nodiscard]] TracePlace placeOf(const LessonStep& step, const Result& result);
/// Selects the step's cell or thread, or nothing if the figure does not have it.
[[nodiscard]] Selection selectionOf(const LessonStep& step, const Figure& figure);

/// The numbers of the step's grids, as far as the figure has them.
[[nodiscard]] std::vector<std::size_t> gridsOf(const LessonStep& step, const Figure& figure);

} // namespace warplens
