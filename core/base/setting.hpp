#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warplens {

/// An input that the user gives apart from the source. It is a flag on the command line and a field or a button in the
/// window, so a diagnostic names it as data and each front end puts it into its own words.
struct Setting {
    enum class Kind : std::uint8_t {
        Definition,    ///< The value of a name that the source leaves open.
        Macro,         ///< A definition for the compiler of a traced kernel.
        IncludeFolder, ///< A folder in which headers are searched.
        Trust,         ///< Permission for a received document to read files.
        Selection,     ///< The name or expression that is drawn.
        Kernel,
        Atom,     ///< The instruction behind a printed block.
        Compiler, ///< Leave to ask the real compiler for a type.
    };

    Kind kind = Kind::Definition;
    /// What was given or could be, such as `M=…` for a definition. There may be none.
    std::vector<std::string> values;

    bool operator==(const Setting&) const = default;
};

/// How a front end refers to settings.
struct SettingWords {
    /// Ends a hint: "with -D M=…".
    std::string (*remedy)(const Setting&);
    /// Names a setting whose own text is at fault: "-D 'M=(4'".
    std::string (*origin)(const Setting&);
};

/// The words of the command line.
extern const SettingWords asFlags;
/// The words of the window.
extern const SettingWords asFields;

} // namespace warplens
