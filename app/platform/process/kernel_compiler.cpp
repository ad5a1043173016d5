#include "app/platform/process/kernel_compiler.hpp"

#include "app/platform/files/files.hpp"
#include "app/platform/files/inputs.hpp"
#include "app/platform/process/compile_cache.hpp"
#include "app/platform/process/own_program.hpp"
#include "app/platform/process/run_tool.hpp"
#include "app/platform/process/toolkit.hpp"
#include "core/base/tool_error.hpp"
#include "core/kernel/compiler/errors.hpp"
#include "core/kernel/compiler/nvcc.hpp"
#include "core/kernel/compiler/nvrtc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace warplens {
namespace {

using compiler::Answer;
using compiler::Request;

Answer byNvrtc(const std::string& library, Request request) {
    const std::vector<std::string> toolkit = toolkitIncludeFolders();
    request.options.push_back(fmt::format("-I{}", compiler::stubFolder));
    for (const std::string& folder : toolkit) {
        request.options.push_back("-I" + folder);
        request.access.allowedFolders.push_back(folder);
    }
    request.options.emplace_back("-I."); // Last, the source's own folder serves any header's includes.
    const auto compile = [&] {
        return runTool({.program = warplensProgram().toStdString(),
                        .arguments = {std::string(compilerChildFlag), library},
                        .input = encoded(request)});
    };
    const ToolOutput output = compile();
    Answer answer = output.succeeded ? compiler::decodeAnswer(output.out) : Answer();
    if (!output.succeeded) {
        // NVRTC crashes when it is asked for an instance of a template whose signature has an error.
        request.kernel.clear();
        const ToolOutput again = compile();
        answer = again.succeeded ? compiler::decodeAnswer(again.out) : Answer();
        if (compiler::firstErrorIn(answer.log).empty()) {
            throw ToolError("the compiler failed: " + output.err);
        }
    }
    for (compiler::Lookup& lookup : answer.lookups) {
        lookup.isOfToolkit =
            std::ranges::any_of(toolkit, [&](const std::string& folder) { return isBelow(lookup.name, folder); });
    }
    return answer;
}

std::optional<Answer> byNvcc(const Request& request) {
    const std::optional<std::string> nvcc = findToolkitProgram("nvcc");
    const std::optional<compiler::NvccCall> call = nvccCallFor(request);
    if (!nvcc || !call) {
        return std::nullopt;
    }
    const ToolOutput output = runTool({.program = *nvcc,
                                       .arguments = call->arguments,
                                       .files = call->files,
                                       .result = std::string(compiler::NvccCall::result)});
    // The files go by the names that the request has for them.
    QString log = QString::fromStdString(output.err);
    for (const auto& [path, name] : call->names) {
        log.replace(QString::fromStdString(path), QString::fromStdString(name));
    }
    const auto nameOf = [&](const std::string& path) { return nameOfCopy(path, *call); };
    return Answer{.ptx = compiler::withNamesOfRequest(output.result, nameOf),
                  .log = log.toStdString(),
                  .lookups = lookupsIn(output.out, *call, request)};
}

Answer compileAnew(const std::optional<std::string>& library, const Request& request) {
    if (!library) {
        if (std::optional<Answer> answer = byNvcc(request)) {
            return std::move(*answer);
        }
        Diagnostic why{"NVRTC was not found; it comes with the CUDA Toolkit, or as conda-forge's cuda-nvrtc"};
        throw ToolError(request.access.isConfined ? compiler::forWantOfTrust(why.message) : std::move(why));
    }
    Answer answer = byNvrtc(*library, request);
    std::optional<Answer> second = answer.ptx.empty() && mayNeedNvcc(request, answer) ? byNvcc(request) : std::nullopt;
    if (!second || second->ptx.empty()) {
        return answer;
    }
    // nvcc does not say where it found nothing, or what it only tested for.
    std::ranges::copy_if(answer.lookups, std::back_inserter(second->lookups), [](const compiler::Lookup& lookup) {
        return lookup.outcome != compiler::Lookup::Outcome::Read;
    });
    return std::move(*second);
}

} // namespace

Answer compileKernel(const Request& request) {
    const std::optional<std::string> library = findNvrtc();
    std::vector<std::string> toolkit = toolkitIncludeFolders();
    toolkit.insert(toolkit.end(), {library.value_or(""), findToolkitProgram("nvcc").value_or("")});
    const CompileCache cache(request, toolkit);
    std::optional<Answer> answer = cache.find();
    if (!answer) {
        answer = compileAnew(library, request);
        cache.keep(*answer);
    }
    for (const compiler::Lookup& lookup : answer->lookups) {
        noteInput(lookup.path);
    }
    return std::move(*answer);
}

int serveAsCompiler(const std::string& library) {
    try {
        std::cout << encoded(compiler::compileHere(library, compiler::decodeRequest(readBytes("-"))));
    } catch (const InputError& error) {
        std::cerr << error.what();
        return 1;
    }
    return 0;
}

} // namespace warplens
