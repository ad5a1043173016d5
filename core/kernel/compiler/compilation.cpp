#include "core/kernel/compiler/compilation.hpp"

#include "core/base/display.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/compiler/nvcc.hpp"
#include "core/kernel/compiler/prelude.hpp"
#include "core/kernel/frontend/device_source.hpp"
#include "core/kernel/trace/launch.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::compiler {
namespace {

/// `hint`, after the names of any headers that are missing.
std::string hintWith(const std::vector<std::string>& missing, std::string_view hint) {
    return missing.empty() ? std::string(hint)
                           : fmt::format("{} {} not found{}{}", shortened(join(abridged(missing, 4), ", "), 300),
                                         missing.size() > 1 ? "were" : "was", hint.empty() ? "" : "; ", hint);
}

std::string symbolOf(const ptx::Module& module, const std::string& kernel) {
    const auto bare = [](const std::string& name) { return name.substr(0, name.find_first_of("<(")); };
    const auto found = std::ranges::find_if(module.functions, [&](const ptx::Function& function) {
        return function.isKernel && bare(ptx::demangled(function.name)).ends_with(bare(kernel));
    });
    return found != module.functions.end() ? found->name : kernel;
}

std::string hintFor(std::string_view message, std::string_view source) {
    if (holds(message, "open source file")) {
        return "give the folder of that header (-I)";
    }
    const std::vector<std::string_view> parts = split(message, "\"");
    if (!message.ends_with("is undefined") || parts.size() < 3) {
        return {};
    }
    return frontend::declaresFunction(source, parts[1])
               ? "a function that a kernel calls needs __device__"
               : "give it a definition (-D NAME=VALUE), or the folder of its header (-I)";
}

Span spanOfLine(std::string_view source, std::int64_t line) {
    std::size_t begin = 0;
    for (; line > 1 && source.find('\n', begin) != std::string_view::npos; --line) {
        begin = source.find('\n', begin) + 1;
    }
    const std::string_view text = trimmed(source.substr(begin, source.find('\n', begin) - begin));
    begin = text.empty() ? begin : text.data() - source.data();
    return {begin, begin + text.size()};
}

[[noreturn]] void throwFirstError(std::string_view log, const Request& request, std::string_view source) {
    const std::string_view line = firstErrorIn(log);
    if (line.empty()) {
        throw InputError("the compiler failed, and did not say why");
    }
    if (line.starts_with("ptxas")) {
        throw InputError("ptxas refuses this kernel: " + shortened(trimmed(line.substr(line.find(':') + 1)), 400));
    }
    constexpr std::string_view label = "error: ";
    const std::size_t start = line.find(label);
    const std::string message =
        shortened(start == std::string_view::npos ? line : line.substr(start + label.size()), 400);
    if (line.starts_with(mainName) || line.starts_with("At end of source")) {
        const std::string_view place = line.substr(0, line.find(')'));
        const std::int64_t number =
            parseNumber(place.substr(place.find('(') + 1)).value_or(lineAt(source, source.find_last_not_of(" \t\n")));
        throw InputError(spanOfLine(source, number), message, hintFor(message, source));
    }
    if (line.starts_with("__nv_name_map")) {
        throw InputError(fmt::format("'{}' names no one kernel: {}", shortened(request.kernel, 80), message),
                         holds(message, "template") || holds(request.kernel, "<")
                             ? "give its arguments, as in --kernel 'sum<float, 256>'"
                             : "");
    }
    const std::string_view place = trimmed(line.substr(0, start));
    throw InputError(start == std::string_view::npos || place.empty()
                         ? message
                         : fmt::format("in {}: {}", shortened(place.substr(0, place.rfind(':')), 200), message),
                     hintFor(message, source));
}

} // namespace

std::string hintOnMissingHeaders(const Source& source) {
    std::vector<std::string> missing = source.missing;
    std::erase_if(missing, isOfSystem);
    return hintWith(missing, source.access.isConfined && !missing.empty() ? trustHint : "");
}

Request requestFor(const Source& source, const frontend::TranslationUnit& unit, const std::string& kernel,
                   bool isSingleSource) {
    Request request{{},
                    {"-std=c++20", "-default-device", "-device-int128", "--diag-warn=175",
                     "--pre-include=" + std::string(preludeName)},
                    kernel,
                    source.access};
    request.files = devicePartOf(unit, kernel, isSingleSource);
    const bool usesStd = std::ranges::any_of(request.files, [](const SourceFile& file) {
        return holds(file.text, "std") && frontend::LexedFile(file.text).mentions("std");
    });
    request.files.insert(request.files.end(), source.spare.begin(), source.spare.end());
    for (const std::string& name : source.missing) {
        request.files.push_back({fmt::format("{}/{}", stubFolder, name), stubOf(name, usesStd), true});
    }
    request.files.push_back({std::string(preludeName), preludeText()});
    for (const auto& [flag, values] : {std::pair("-D", &source.definitions), {"-I", &source.includeFolders}}) {
        for (const std::string& value : *values) {
            request.options.insert(request.options.end(), value.empty() ? 0 : 1, flag + value);
        }
    }
    if (std::ranges::any_of(request.options,
                            [](const std::string& option) { return option.find('\n') != std::string::npos; })) {
        throw InputError("a definition or an include folder has a line break in it");
    }
    return request;
}

Compiled compiledFrom(Answer answer, const Request& request, std::string_view source) {
    if (!answer.ptx.empty()) {
        Compiled compiled{ptx::parseModule(std::move(answer.ptx), mainName)};
        compiled.kernel = trace::kernelNamed(
            compiled.module, answer.symbol.empty() ? symbolOf(compiled.module, request.kernel) : answer.symbol);
        return compiled;
    }
    try {
        throwFirstError(answer.log, request, source);
    } catch (const InputError& error) {
        const auto& [message, hint, span] = error.diagnostic();
        const std::string whole = hintWith(missingHeadersIn(answer), needsTrust(request, answer) ? trustHint : hint);
        throw span ? InputError(*span, message, whole) : InputError(message, whole);
    }
}

std::string_view firstErrorIn(std::string_view log) {
    for (const std::string_view line : split(log, "\n")) {
        // A line that starts with a space quotes the source, and a warning may name anything.
        if (!line.starts_with(' ') && !holds(line, ": warning") && !holds(line, ": remark") &&
            (holds(line, "error") || holds(line, "fatal") || line.starts_with("Error"))) {
            return line;
        }
    }
    return {};
}

std::vector<std::string> missingHeadersIn(const Answer& answer) {
    std::vector<std::string> names;
    for (const Lookup& lookup : answer.lookups) {
        if (lookup.outcome == Lookup::Outcome::Read && isBelow(lookup.name, stubFolder)) {
            names.push_back(lookup.name.substr(stubFolder.size() + 1));
        }
    }
    std::erase_if(names, isOfSystem);
    return names;
}

bool needsTrust(const Request& request, const Answer& answer) {
    return request.access.isConfined &&
           (!missingHeadersIn(answer).empty() ||
            (answer.ptx.empty() && (holds(answer.log, "open source file") || mayNeedNvcc(request, answer))));
}

} // namespace warplens::compiler
