#include "core/kernel/tracer/given_ptx.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/hardware/hardware.hpp"
#include "core/kernel/frontend/cuda_program.hpp"
#include "core/kernel/ptx/opcode.hpp"
#include "core/kernel/ptx/tokens.hpp"
#include "core/kernel/trace/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace warplens::trace {
namespace {

std::string textOfFile(const std::string& path, const FileAccess& access, const ReadText& readText) {
    for (const std::string& name : {path, path.substr(path.rfind('/') + 1)}) {
        try {
            std::error_code error;
            if (const std::optional<std::string> allowed = access.pathOf(name);
                allowed && readText && std::filesystem::is_regular_file(*allowed, error)) {
                return readText(*allowed);
            }
        } catch (const InputError&) {
            continue; // The trace needs only the numbers of its lines.
        }
    }
    return {};
}

ptx::SourceLines linesNamedIn(std::string_view text, const FileAccess& access, const ReadText& readText) {
    std::map<std::int64_t, std::int64_t> lastLines;
    std::optional<std::int64_t> first;
    for (std::size_t at = text.find(".loc"); at != std::string_view::npos; at = text.find(".loc", at + 1)) {
        const std::vector<std::string_view> words = split(text.substr(at, 40), " \t\n");
        if (const std::optional<std::int64_t> file = words.size() > 2 ? parseNumber(words[1]) : std::nullopt;
            file && words[0] == ".loc") {
            lastLines[*file] = std::max(lastLines[*file], parseNumber(words[2]).value_or(0));
            first = first.value_or(*file);
        }
    }
    constexpr std::size_t maxFiles = 128;
    std::vector<ptx::SourceLines::File> files(1);
    for (const auto& [number, path, quoted] : ptx::fileDirectivesIn(text)) {
        if (lastLines.contains(number) && (number == first || !isPathOfLibrary(path)) && files.size() <= maxFiles) {
            files.push_back({path, textOfFile(path, access, readText), lastLines[number]});
        }
    }
    return ptx::SourceLines(std::move(files));
}

/// Calls `visit(instruction, its line in the module's text)`.
template <class Module, class Visit>
void forEachInstruction(Module& module, const Visit& visit) {
    std::vector<std::size_t> ends;
    for (std::size_t at = module.text.find('\n'); at != std::string::npos; at = module.text.find('\n', at + 1)) {
        ends.push_back(at);
    }
    for (auto& function : module.functions) {
        for (auto& instruction : function.instructions) {
            visit(instruction, std::ranges::lower_bound(ends, instruction.text.begin) - ends.begin() + 1);
        }
    }
}

/// What the instructions that read a parameter's value take it for. Returns nothing for a pointer that none reads.
std::optional<ptx::Field> fieldOfParameter(const ptx::Module& module, const ptx::Function& kernel,
                                           const ptx::Slot& slot) {
    const std::string_view declaration = module.textOf(slot.text);
    bool isFloat = holds(declaration, ".f32") || holds(declaration, ".f64");
    bool isPointer = holds(declaration, ".ptr");
    std::set<std::uint32_t> loaded;
    const auto isLoaded = [&](const ptx::Argument& argument) {
        return argument.terms.size() == 1 && argument.terms.front().kind == ptx::Term::Kind::Register &&
               loaded.contains(argument.terms.front().index);
    };
    for (const ptx::Instruction& instruction : kernel.instructions) {
        const std::vector<ptx::Argument>& arguments = instruction.arguments;
        if (arguments.size() < 2 || arguments[0].terms.empty() || arguments[1].terms.empty()) {
            continue;
        }
        if (const ptx::Term& from = arguments[1].terms.front(); instruction.opcode.starts_with("ld.param") &&
                                                                from.kind == ptx::Term::Kind::InFrame &&
                                                                std::cmp_equal(from.value, slot.offset)) {
            loaded.insert(arguments[0].terms.front().index);
        } else if (std::any_of(arguments.begin() + 1, arguments.end(), isLoaded)) {
            const ptx::Opcode opcode(instruction.opcode);
            isPointer = isPointer || opcode.name() == "cvta" || (arguments[1].isAddress && isLoaded(arguments[1]));
            isFloat = isFloat || (opcode.typeCount() > 0 && opcode.type(opcode.typeCount() - 1).isFloat() &&
                                  opcode.type(opcode.typeCount() - 1).bits == 8 * slot.bytes);
        }
    }
    isPointer = isPointer && slot.bytes == 8;
    if (isPointer && loaded.empty()) {
        return std::nullopt;
    }
    const std::string type = fmt::format("{}{}", isFloat && !isPointer ? 'f' : 's', 8 * slot.bytes);
    return ptx::Field{0, ptx::typeNamed(type).value_or(ptx::Type()), isPointer};
}

} // namespace

bool isPathOfLibrary(const std::string& path) {
    const std::string whole = '/' + path;
    const auto isInIt = [&](std::string_view part) { return holds(whole, part); };
    return std::ranges::any_of(
               split("/usr/include/ /include/c++/ /include/crt/ /include/cccl/ /include/cuda /include/sm_ "
                     "/include/device_ /include/vector_ /include/mma.h /include/cooperative_groups "
                     "/include/cute/ /include/cutlass/ /include/cub/ /include/thrust/ /__clang_cuda "
                     "/triton/language/ /nvidia_cutlass_dsl/",
                     " "),
               isInIt) ||
           path == "standard.py";
}

std::string plainNameOf(const ptx::Function& kernel) {
    std::string name = ptx::demangled(kernel.name);
    int depth = 0;
    for (std::size_t at = name.size(); name.ends_with(')') && at-- > 0;) {
        depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
        name.resize(depth == 0 ? at : name.size());
    }
    return name.starts_with("void ") ? name.substr(5) : name;
}

void treatReturnsAsExits(ptx::Module& module) {
    for (ptx::Function& function : module.functions) {
        for (ptx::Instruction& instruction : function.instructions) {
            instruction.opcode =
                function.isKernel && instruction.opcode.starts_with("ret") ? "exit" : instruction.opcode;
        }
    }
}

ptx::Module givenModuleOf(const std::string& text, const FileAccess& access, const ReadText& readText) {
    ptx::Module module = ptx::parseModule(text, linesNamedIn(text, access, readText));
    if (module.files.empty()) {
        forEachInstruction(module, [&](ptx::Instruction& instruction, std::int64_t line) {
            instruction.line = instruction.text == Span() ? 0 : module.lines.numberOf(0, line);
        });
    }
    treatReturnsAsExits(module);
    return module;
}

std::vector<std::string> kernelsIn(const ptx::Module& module) {
    std::vector<std::string> names;
    for (const ptx::Function& function : module.functions) {
        if (function.isKernel && function.hasBody) {
            names.push_back(plainNameOf(function));
        }
    }
    return names;
}

std::size_t kernelIn(const ptx::Module& module, const std::string& wanted) {
    const auto unspaced = [](std::string text) {
        std::erase(text, ' ');
        return text;
    };
    for (const bool isExact : {true, false}) {
        const auto isIt = [&](const ptx::Function& function) {
            const std::string name = function.isKernel && function.hasBody ? plainNameOf(function) : "";
            return !name.empty() && (isExact ? function.name == wanted || unspaced(name) == unspaced(wanted)
                                             : wanted.empty() || unqualified(name.substr(0, name.find('<'))) == wanted);
        };
        if (std::ranges::count_if(module.functions, isIt) == 1) {
            return std::ranges::find_if(module.functions, isIt) - module.functions.begin();
        }
    }
    const std::vector<std::string> kernels = kernelsIn(module);
    if (kernels.empty()) {
        throw InputError("the PTX has no .entry");
    }
    frontend::throwForKernelChoice(wanted, kernels);
}

ptx::DebugInfo givenInfoOf(const ptx::Module& module, std::size_t kernel) {
    ptx::DebugInfo info = debugInfoOf(module);
    const ptx::Function& function = module.functions[kernel];
    std::vector<ptx::SourceName>& parameters = info.parameters[function.name];
    if (parameters.size() != function.parameters.size()) {
        parameters.clear();
        for (const ptx::Slot& slot : function.parameters) {
            const std::optional<ptx::Field> field = fieldOfParameter(module, function, slot);
            if (!field) {
                parameters.push_back({"", {"void*"}});
                continue;
            }
            const std::string number = fmt::format(".{}{}", field->type.isFloat() ? 'f' : 'b', 8 * slot.bytes);
            parameters.push_back({"", {field->isPointer ? "void*" : number, {}, 0, {*field}}});
        }
    }
    return info;
}

std::vector<std::vector<std::int64_t>> launchBoundsOf(const ptx::Function& kernel) {
    std::vector<std::int64_t> block;
    if (kernel.requiredBlock) {
        block.assign(kernel.requiredBlock->begin(),
                     kernel.requiredBlock->begin() + static_cast<std::ptrdiff_t>(Dim3{*kernel.requiredBlock}.rank()));
    }
    return {{}, block, {nvidia.maxStaticSharedBytes}};
}

std::vector<std::int32_t> linesOfPtxFor(const ptx::Module& module, std::span<const std::int32_t> lines) {
    std::vector<std::int32_t> own;
    forEachInstruction(module, [&](const ptx::Instruction& instruction, std::int64_t line) {
        if (std::ranges::count(lines, instruction.line) > 0 && !holds(instruction.opcode, ".param") &&
            std::ranges::any_of(instruction.arguments, &ptx::Argument::isAddress)) {
            own.push_back(static_cast<std::int32_t>(line));
        }
    });
    return own;
}

} // namespace warplens::trace
