// Each shell completes commands, options, an option's choices, files, and from "SM" on the names of atoms.

#include "app/cli/usage.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::string_view listAtoms = "warplens atoms 2>/dev/null | cut -d' ' -f1";

/// An option's choices, separated by spaces. It is empty if any value will do.
std::string choicesOf(const OptionUsage& option) {
    std::string choices = holds(option.value, "|") ? option.value : "";
    std::ranges::replace(choices, '|', ' ');
    return choices;
}

bool takesPath(const OptionUsage& option) {
    return isAmong(option.value, "FILE FOLDER INPUT OUT OUT.png");
}

std::vector<std::string> namesOf(std::span<const CommandUsage> commands) {
    std::vector<std::string> names;
    for (const CommandUsage& command : commands.subspan(1)) {
        names.push_back(command.name);
    }
    return names;
}

/// Puts a text in double quotes, with a backslash before each character of `special`.
std::string shellQuoted(std::string_view text, std::string_view special = {}) {
    std::string escaped = "\"";
    for (const char character : text) {
        const std::string_view one(&character, 1);
        escaped += holds(special, one) ? "\\\\" : "";
        escaped += holds("\"$\\", one) ? "\\" : "";
        escaped += character;
    }
    return escaped + '"';
}

std::string bashCaseOf(const CommandUsage& command) {
    std::vector<std::string> names;
    std::string values;
    for (const OptionUsage& option : command.options) {
        if (!option.isPositional) {
            names.insert(names.end(), option.names.begin(), option.names.end());
            if (!choicesOf(option).empty()) {
                values += fmt::format("        {}) choices='{}' ;;\n", join(option.names, "|"), choicesOf(option));
            }
        }
    }
    return fmt::format("    {})\n        options='{}'\n        case $previous in\n{}        esac ;;\n",
                       command.name.empty() ? "*" : command.name, join(names, " "), values);
}

std::string zshCaseOf(const CommandUsage& command) {
    std::string text = fmt::format("{})\n    {}_arguments", command.name.empty() ? "*" : command.name,
                                   command.name.empty() ? "" : "shift words; ((CURRENT--))\n    ");
    for (const OptionUsage& option : command.options) {
        std::string action = choicesOf(option).empty() ? " " : "(" + choicesOf(option) + ")";
        action = takesPath(option) || option.names.front() == "--atom" ? "_warplens_input" : action;
        for (const std::string& name : option.isPositional ? std::vector<std::string>() : option.names) {
            text += fmt::format(" \\\n        '*{}['{}']'{}", name, shellQuoted(option.help, "[]:"),
                                option.value.empty() ? "" : ":" + shellQuoted(option.value, ":") + ":'" + action + "'");
        }
    }
    return text + fmt::format(" \\\n        '*:input:_warplens_{}' ;;\n", command.name.empty() ? "first" : "input");
}

std::string fishLineOf(const OptionUsage& option, const std::string& condition) {
    std::string line = "complete -c warplens -n " + shellQuoted(condition);
    for (const std::string& name : option.names) {
        line += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    if (!option.value.empty()) {
        line += takesPath(option) ? " -r" : " -x -a " + shellQuoted(choicesOf(option));
    }
    return line + " -d " + shellQuoted(option.help) + '\n';
}

} // namespace

std::string bashCompletionOf(std::span<const CommandUsage> commands) {
    std::string cases;
    for (const CommandUsage& command : commands.subspan(1)) {
        cases += bashCaseOf(command);
    }
    return fmt::format(R"(_warplens() {{
    local word=$2 previous=$3 options choices=
    case ${{COMP_WORDS[1]}} in
{}{}    esac
    if [[ -z $choices ]]; then
        case $word in
        -*) choices=$options ;;
        SM*) choices=$({}) ;;
        *) ((COMP_CWORD > 1)) || choices='{}' ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}}
complete -o default -F _warplens warplens
)",
                       cases, bashCaseOf(commands.front()), listAtoms, join(namesOf(commands), " "));
}

std::string zshCompletionOf(std::span<const CommandUsage> commands) {
    std::string described;
    std::string cases;
    for (const CommandUsage& command : commands.subspan(1)) {
        described += fmt::format("        {}:{}\n", command.name, shellQuoted(command.help));
        cases += zshCaseOf(command);
    }
    return fmt::format(R"(#compdef warplens

_warplens_input() {{
    [[ $PREFIX != SM* ]] || compadd -- $({})
    _files
}}

_warplens_first() {{
    local commands=(
{}    )
    ((CURRENT > 2)) || _describe command commands
    _warplens_input
}}

_warplens() {{
case ${{${{words[1,CURRENT-1]}}[2]}} in
{}{}esac
}}

if [[ $funcstack[1] == _warplens ]]; then _warplens "$@"; else compdef _warplens warplens; fi
)",
                       listAtoms, described, cases, zshCaseOf(commands.front()));
}

std::string fishCompletionOf(std::span<const CommandUsage> commands) {
    std::string text = fmt::format("complete -c warplens -n 'string match -q \"SM*\" -- (commandline -ct)' -a {}\n",
                                   shellQuoted(fmt::format("({})", listAtoms)));
    for (const CommandUsage& command : commands) {
        std::string condition = "__fish_seen_subcommand_from " + command.name;
        if (command.name.empty()) {
            condition = fmt::format("not {}{}", condition, join(namesOf(commands), " "));
        } else {
            text += fmt::format("complete -c warplens -n __fish_use_subcommand -a {} -d {}\n", command.name,
                                shellQuoted(command.help));
        }
        for (const OptionUsage& option : command.options) {
            text += option.isPositional ? "" : fishLineOf(option, condition);
        }
    }
    return text;
}

} // namespace warplens
