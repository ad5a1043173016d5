#include "core/base/setting.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <array>

namespace warplens {
namespace {

struct Control {
    std::string_view flag;
    std::string_view field; ///< Where the window has it.
    std::string_view noun;
};

const Control& controlOf(const Setting& setting) {
    // In the order of Setting::Kind.
    static constexpr auto controls = std::to_array<Control>({
        {"-D", "above the figure", "the definition"},
        {"-D", "in the field Defines", "the definition"},
        {"-I", "in the field Includes", "the folder"},
        {"--trust", "with the button Trust This Document", "the permission"},
        {"--select", "in the list of names", "the expression"},
        {"--kernel", "in the field Kernel", "the kernel"},
        {"--atom", "in the list of instructions", "the atom"},
        {"--compiler", "with the button Ask the Compiler", "the compiler"},
    });
    return controls[static_cast<std::size_t>(setting.kind)];
}

std::string remedyByFlag(const Setting& setting) {
    const std::string_view flag = controlOf(setting).flag;
    std::string words = setting.values.empty() ? fmt::format("with {}", flag) : "with";
    for (const std::string& value : setting.values) {
        const std::string_view quote = value.find_first_of("<> ") == std::string::npos ? "" : "'";
        words += fmt::format(" {0} {1}{2}{1}", flag, quote, value);
    }
    return words;
}

std::string remedyByField(const Setting& setting) {
    std::vector<std::string> values = setting.values;
    for (std::string& value : values) {
        value = value.substr(0, value.find("=…"));
    }
    return std::string(controlOf(setting).field) + (values.empty() ? "" : " (" + join(values, ", ") + ")");
}

template <std::string_view Control::* word>
std::string originBy(const Setting& setting) {
    return fmt::format("{} '{}'", controlOf(setting).*word, shortened(join(setting.values, " "), 80));
}

} // namespace

constexpr SettingWords asFlags{remedyByFlag, originBy<&Control::flag>};
constexpr SettingWords asFields{remedyByField, originBy<&Control::noun>};

} // namespace warplens
