#include "core/kernel/checks/subscripts.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/core.h>

namespace warplens::trace {

/// A warning is followed by its line of source, and that by a caret below the array's name.
SubscriptCheck::SubscriptCheck(std::string_view log, const ptx::SourceLines& files) {
    const std::vector<std::string_view> lines = split(log, "\n");
    for (std::size_t i = 0; i + 2 < lines.size(); ++i) {
        const std::size_t open = lines[i].rfind('(');
        const std::optional<std::size_t> file =
            lines[i].ends_with("subscript out of range") ? files.fileNamed(lines[i].substr(0, open)) : std::nullopt;
        if (!file) {
            continue;
        }
        const std::string_view number = lines[i].substr(open + 1);
        const std::string_view source = lines[i + 1].substr(std::min(lines[i + 2].find('^'), lines[i + 1].size()));
        const std::string name(source.begin(), std::ranges::find_if_not(source, isNameCharacter));
        if (source.substr(name.size()).starts_with('[')) {
            m_suspects.push_back(
                {files.numberOf(*file, parseNumber(number.substr(0, number.find(')'))).value_or(0)), name});
        }
    }
}

void SubscriptCheck::stackAccessed(const StackAccess& access) {
    const Execution& execution = access.execution;
    const auto suspect = std::ranges::find(m_suspects, execution.line(), &Suspect::line);
    const ptx::Term& base = execution.term(access.request.addressArgument);
    if (suspect == m_suspects.end() || execution.instruction.line == 0 || base.kind != ptx::Term::Kind::Register ||
        base.index != execution.context.function().stackPointer) {
        return;
    }
    Program& program = execution.launch.program;
    const Bits tag = program.variableTagAt(execution.context,
                                           static_cast<std::int64_t>(access.offsets[std::countr_zero(access.lanes)]));
    // An access that stays inside the array is not the one that was warned about, which may be in a dead branch.
    if (tag == 0 || program.variableOf(tag << addresses::variableShift)->array.name != suspect->array) {
        execution.report(Finding::Kind::OutOfBounds,
                         fmt::format("indexes {} with a constant that is outside it", suspect->array));
    }
}

} // namespace warplens::trace
