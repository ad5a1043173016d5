#include "core/kernel/compiler/compilation.hpp"

#include "core/base/display.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/compiler/errors.hpp"
#include "core/kernel/compiler/nvcc.hpp"
#include "core/kernel/compiler/prelude.hpp"
#include "core/kernel/frontend/device_source.hpp"
#include "core/kernel/trace/launch.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::compiler {
namespace {

/// Puts the names of any missing headers before the hint.
Diagnostic withMissingHeaders(Diagnostic diagnostic, const std::vector<std::string>& missing) {
    if (!missing.empty()) {
        diagnostic.hint =
            fmt::format("{} {} not found{}{}", shortened(join(abridged(missing, 4), ", "), 300),
                        missing.size() > 1 ? "were" : "was", diagnostic.hint.empty() ? "" : "; ", diagnostic.hint);
    }
    return diagnostic;
}

std::string symbolOf(const ptx::Module& module, const std::string& kernel) {
    const auto bare = [](const std::string& name) { return name.substr(0, name.find_first_of("<(")); };
    const auto found = std::ranges::find_if(module.functions, [&](const ptx::Function& function) {
        return function.isKernel && bare(ptx::demangled(function.name)).ends_with(bare(kernel));
    });
    if (found == module.functions.end() && std::ranges::count(module.functions, true, &ptx::Function::isKernel) == 1) {
        return std::ranges::find(module.functions, true, &ptx::Function::isKernel)->name;
    }
    return found != module.functions.end() ? found->name : kernel;
}

} // namespace

Diagnostic forWantOfTrust(std::string message) {
    return {std::move(message),
            "this document is not trusted, so it reads only the headers that it carries and starts no nvcc; allow more",
            {},
            {{Setting::Kind::Trust}, {Setting::Kind::IncludeFolder}}};
}

Diagnostic hintOnMissingHeaders(const Source& source) {
    std::vector<std::string> missing = source.missing;
    std::erase_if(missing, isOfSystem);
    return withMissingHeaders(source.access.isConfined && !missing.empty() ? forWantOfTrust({}) : Diagnostic(),
                              missing);
}

Request requestFor(const Source& source, const frontend::TranslationUnit& unit, const frontend::Wanted& wanted) {
    Request request{{},
                    {"-std=c++20", "-default-device", "-device-int128", "--diag-warn=175",
                     "--pre-include=" + std::string(preludeName)},
                    wanted.kernel,
                    source.access};
    request.files = devicePartOf(unit, wanted);
    const std::string prelude =
        (wanted.isSingleSource ? "" : forgottenIncludesOf(request.files, source.definitions, wanted.kernel)) +
        preludeText();
    const bool usesStd = std::ranges::any_of(request.files, [](const SourceFile& file) {
        return holds(file.text, "std") && frontend::LexedFile(file.text).mentions("std");
    });
    request.files.insert(request.files.end(), source.unreferenced.begin(), source.unreferenced.end());
    for (const std::string& name : source.missing) {
        request.files.push_back({fmt::format("{}/{}", stubFolder, name), stubOf(name, usesStd), true});
    }
    request.files.push_back({std::string(preludeName), prelude});
    for (const auto& [flag, values] : {std::pair("-D", &source.definitions), {"-I", &source.includeFolders}}) {
        for (const std::string& value : *values) {
            if (!value.empty()) {
                request.options.push_back(flag + value);
            }
        }
    }
    if (std::ranges::any_of(request.options,
                            [](const std::string& option) { return option.find('\n') != std::string::npos; })) {
        throw InputError("a definition or an include folder has a line break in it");
    }
    return request;
}

ptx::SourceLines linesOf(const Source& source) {
    std::vector<ptx::SourceLines::File> files{{std::string(mainName)}};
    for (const SourceFile& file : std::span(source.files).subspan(1)) {
        if (!file.isOfLibrary) {
            files.push_back({file.name, file.text, std::ranges::count(file.text, '\n') + 1});
        }
    }
    return ptx::SourceLines(std::move(files));
}

std::string withNamesOfRequest(const std::string& ptx,
                               const std::function<std::string(const std::string& path)>& nameOf) {
    std::string renamed;
    std::size_t done = 0;
    for (const ptx::FileDirective& directive : ptx::fileDirectivesIn(ptx)) {
        const auto start = static_cast<std::size_t>(directive.quoted.data() - ptx.data());
        if (const std::string name = nameOf(directive.path); !name.empty() && start >= done) {
            renamed.append(ptx, done, start - done).append(ptx::quotedPath(name));
            done = start + directive.quoted.size();
        }
    }
    return renamed.append(ptx, done);
}

Compiled compiledFrom(Answer answer, const Request& request, std::string_view source, const ptx::SourceLines& lines) {
    if (!answer.ptx.empty()) {
        Compiled compiled{ptx::parseModule(std::move(answer.ptx), lines)};
        compiled.kernel = trace::kernelNamed(
            compiled.module, answer.symbol.empty() ? symbolOf(compiled.module, request.kernel) : answer.symbol);
        return compiled;
    }
    const Diagnostic first = errorsOf(answer.log, request.kernel, source);
    Diagnostic error = needsTrust(request, answer) ? forWantOfTrust(first.message) : first;
    error.span = first.span;
    error.further = first.further;
    throw InputError(withMissingHeaders(std::move(error), missingHeadersIn(answer)));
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
