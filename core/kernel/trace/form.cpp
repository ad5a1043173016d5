#include "core/kernel/trace/form.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/trace/arguments.hpp"
#include "core/kernel/trace/template_arguments.hpp"

#include <fmt/ranges.h>

namespace warplens::trace {
namespace {

/// How many of x, y and z the code reads of a special register, such as `%tid`.
std::size_t axesRead(const ptx::Module& module, std::string_view special) {
    std::size_t axes = 0;
    for (const ptx::Function& function : module.functions) {
        for (const std::string& name : function.names) {
            // A library, such as cooperative groups, reads all three of any block.
            const bool readsAll =
                !function.isKernel && std::ranges::count(function.names, std::string(special) + 'z') > 0;
            if (name.starts_with(special) && (!readsAll || name.back() == 'x')) {
                axes = std::max(axes, std::string_view("xyz").find(name.back()) + 1);
            }
        }
    }
    return axes;
}

std::string repeated(std::int64_t side, std::size_t axes) {
    return join(std::vector(std::max<std::size_t>(axes, 1), std::to_string(side)), ",");
}

/// A kernel is most often launched with as many threads as its bounds allow, and a shared tile most often has an
/// element for each thread.
std::string guessedBlock(std::size_t axes, std::span<const Array> variables, std::optional<std::int64_t> bounds) {
    if (bounds && axes <= 1) {
        return std::to_string(*bounds);
    }
    const std::int64_t maxThreads = bounds.value_or(nvidia.maxThreadsPerBlock);
    for (const Array& array : variables) {
        const std::vector<std::int64_t>& shape = array.type.shape;
        if (array.space != Space::Shared || array.bytes == 0 || shape.empty()) {
            continue;
        }
        if (axes == 2 && shape.size() == 2 && std::ranges::min(shape) <= 32 &&
            std::ranges::min(shape) * std::ranges::min(shape) <= maxThreads) {
            return repeated(std::ranges::min(shape), 2);
        }
        if (axes <= 1 && shape.size() == 1 && shape[0] >= 8 && shape[0] <= maxThreads) {
            return std::to_string(shape[0]);
        }
    }
    const std::string usual = repeated(axes > 1 ? 4 : 32, axes);
    return parseDim3(usual).count() <= maxThreads ? usual : std::to_string(maxThreads);
}

std::string guessFor(const ptx::Field& field, const std::string& name, const Dim3& threads,
                     std::span<const Array> earlier) {
    if (!field.isPointer) {
        return field.type.isFloat() || field.type.bits < 16 ? "1" : std::to_string(threads.sides[0]);
    }
    if (std::ranges::count(earlier, name, &Array::buffer) > 0) {
        return '@' + name;
    }
    const bool isStructure = field.target && !field.target->fields.empty() && !isBufferType(field.spelling);
    std::string text = (isStructure ? field.target->spelling : field.spelling) + '[';
    text = isStructure || isBufferType(field.spelling) ? text : "float[";
    for (std::size_t axis = threads.rank(); axis-- > 0;) {
        text += fmt::format("{}{}", threads.sides[axis], axis > 0 ? ',' : ']');
    }
    return text;
}

std::string guessFor(const ptx::SourceName& parameter, const Dim3& threads, std::span<const Array> earlier) {
    if (parameter.type.fields.empty() && parameter.type.spelling == "void*") {
        return "null"; // PTX that does not use a pointer.
    }
    if (holds(parameter.type.spelling, "CUtensorMap") && parameter.type.elementBytes > 8) {
        return "TensorMap(dtype=half_t, dims=[64, 64], strides=[128], box=[64, 64], swizzle=128)";
    }
    std::vector<std::string> members;
    members.reserve(parameter.type.fields.size());
    for (const ptx::Field& field : parameter.type.fields) {
        members.push_back(guessFor(field, parameter.name, threads, earlier));
    }
    return members.size() == 1 ? members.front() : '{' + join(members, ", ") + '}';
}

Question questionFor(const Array& variable, std::string_view given, const ptx::Module& module,
                     std::span<const Array> earlier) {
    // The host would have filled a constant that has no initial value.
    const bool isUnset = variable.space == Space::Constant &&
                         std::ranges::count(earlier, variable.symbol, &Array::symbol) == 0 &&
                         std::ranges::find(module.variables, variable.symbol, &ptx::Variable::name)->contents.empty();
    return {variable.name, fmt::format("{} {}", Wording().of(variable.space), variable.typeText()), std::string(given),
            isUnset ? "1,2,3,4,5,6,7" : ""};
}

/// Fills in the grid, the block and the shared bytes, and gives the shape of a buffer.
Dim3 guessLaunch(LaunchForm& form, std::span<const std::vector<std::int64_t>> written, const ptx::Module& module,
                 const ptx::Function& kernel, std::span<const Array> variables, const Guesses& guesses) {
    LaunchText& filled = form.filled;
    if (filled.grid.empty()) {
        filled.guessed.emplace_back("grid");
    }
    if (filled.block.empty()) {
        filled.guessed.emplace_back("block");
    }
    const std::size_t gridAxes = axesRead(module, "%ctaid.");
    filled.block =
        filled.block.empty() && written.size() > 1 ? fmt::format("{}", fmt::join(written[1], ",")) : filled.block;
    filled.block = filled.block.empty() ? guesses.block : filled.block;
    filled.block =
        filled.block.empty() ? guessedBlock(axesRead(module, "%tid."), variables, kernel.maxThreads) : filled.block;
    filled.grid = filled.grid.empty() ? guesses.grid : filled.grid;
    filled.grid = filled.grid.empty() ? repeated(gridAxes > 0 ? 2 : 1, gridAxes) : filled.grid;
    Dim3 threads = parseDim3(filled.block);
    form.hasDynamicShared = std::ranges::any_of(
        variables, [](const Array& array) { return array.space == Space::Shared && array.bytes == 0; });
    if (form.hasDynamicShared && !filled.sharedBytes) {
        filled.sharedBytes = written.size() > 2 && !written[2].empty() ? written[2].front() : 8 * threads.count();
        filled.guessed.emplace_back("shared_bytes");
    }
    std::ranges::transform(threads.sides, parseDim3(filled.grid).sides, threads.sides.begin(), std::multiplies());
    if (threads.rank() == 2) { // One number often stands for both sides.
        threads.sides[0] = threads.sides[1] = std::max(threads.sides[0], threads.sides[1]);
    }
    return threads;
}

} // namespace

KernelChoice choiceFor(std::string_view given, std::string_view launched,
                       std::span<const TemplateParameter> parameters) {
    const std::string name(withoutTemplateArguments(launched));
    std::vector<std::string> own = templateArgumentsOf(given);
    std::vector<std::string> written = templateArgumentsOf(launched);
    if (std::max(own.size(), written.size()) > parameters.size() ||
        std::ranges::any_of(parameters, [](const TemplateParameter& one) { return holds(one.type, "..."); })) {
        return {own.empty() ? std::string(launched) : withTemplateArguments(name, own)};
    }
    KernelChoice choice{name};
    own.resize(parameters.size());
    written.resize(parameters.size());
    for (std::size_t i = 0; const auto& [parameter, type, fallback] : parameters) {
        std::string guess = written[i].empty() ? fallback : written[i];
        guess = guess.empty() && isAmong(type, "typename class") ? "float" : guess;
        guess = guess.empty() && type.ends_with("bool") ? "false" : guess;
        choice.parameters.push_back({parameter.empty() ? std::to_string(i + 1) : parameter, type, own[i], guess});
        choice.required = fallback.empty() || !own[i].empty() || !written[i].empty() ? i + 1 : choice.required;
        ++i;
    }
    return choice;
}

std::vector<std::string> KernelChoice::missing() const {
    std::vector<std::string> names;
    for (const Question& parameter : parameters) {
        if (parameter.given.empty() && parameter.guess.empty()) {
            names.push_back(parameter.name);
        }
    }
    return names;
}

std::string KernelChoice::instance() const {
    if (const std::vector<std::string> names = missing(); !names.empty()) {
        throw InputError(fmt::format("the kernel is a template, and needs {} for {}",
                                     names.size() > 1 ? "values" : "a value", shortened(join(names, ", "), 300)));
    }
    std::vector<std::string> arguments;
    for (const Question& parameter : std::span(parameters).first(required)) {
        arguments.push_back(parameter.given.empty() ? parameter.guess : parameter.given);
    }
    return withTemplateArguments(name, arguments) + (arguments.empty() && !parameters.empty() ? "<>" : "");
}

Guesses takeGuesses(LaunchText& launch) {
    const std::vector<std::string> guessed = std::exchange(launch.guessed, {});
    const auto isGuessed = [&](const std::string& field) { return std::ranges::count(guessed, field) > 0; };
    Guesses guesses{isGuessed("grid") ? std::exchange(launch.grid, {}) : "",
                    isGuessed("block") ? std::exchange(launch.block, {}) : ""};
    launch.sharedBytes = isGuessed("shared_bytes") ? std::nullopt : launch.sharedBytes;
    std::erase_if(launch.arguments, [&](const std::string& argument) {
        const std::string name(argumentName(argument).value_or(""));
        return isGuessed("arg " + name) &&
               guesses.arguments.emplace(name, argument.substr(argument.find('=') + 1)).second;
    });
    return guesses;
}

LaunchForm formFor(LaunchText given, std::span<const std::vector<std::int64_t>> written, const ptx::Module& module,
                   std::size_t kernel, const ptx::DebugInfo& info, std::span<const Array> earlier,
                   const Guesses& guesses) {
    const std::vector<Array> variables = variablesOf(module, kernel, info);
    const std::vector<std::string> arguments = std::exchange(given.arguments, {});
    LaunchForm form{std::move(given)};
    LaunchText& filled = form.filled;
    const Dim3 threads = guessLaunch(form, written, module, module.functions[kernel], variables, guesses);
    const std::vector<ptx::SourceName> parameters = parametersOf(module.functions[kernel], info);
    SortedArguments sorted = sortedArguments(arguments, parameters, variables);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (parameters[i].type.elementBytes > 0 && parameters[i].type.fields.empty()) {
            continue;
        }
        const bool isTaken = std::ranges::count(sorted.ofParameters, '@' + parameters[i].name) > 0;
        form.questions.push_back({parameters[i].name, parameters[i].type.spelling, std::string(sorted.ofParameters[i]),
                                  guessFor(parameters[i], threads, isTaken ? std::span<const Array>() : earlier)});
        if (const auto own = guesses.arguments.find(parameters[i].name); own != guesses.arguments.end()) {
            form.questions.back().guess = own->second;
        }
    }
    for (const Array& array : variables) {
        if (array.space != Space::Shared && !array.isInternal) {
            form.questions.push_back(questionFor(array, sorted.ofVariables[array.name], module, earlier));
        }
    }
    for (const auto& [name, type, text, guess] : form.questions) {
        if (!text.empty() || !guess.empty()) {
            filled.arguments.push_back(name + '=' + (text.empty() ? guess : text));
            if (text.empty()) {
                filled.guessed.push_back("arg " + name);
            }
        }
    }
    form.isGuessed = !filled.guessed.empty();
    return form;
}

std::vector<std::string> definitionsIn(std::string_view text) {
    std::vector<std::string> definitions;
    for (const std::string_view word : split(text, " \t")) {
        const bool isFlag = word.starts_with("-D");
        if (isFlag || definitions.empty() || holds(word, "=") || !holds(definitions.back(), "=") ||
            isCapital(word.front())) {
            definitions.emplace_back(word.substr(isFlag ? 2 : 0));
        } else {
            definitions.back().append(" ").append(word);
        }
    }
    std::erase(definitions, "");
    return definitions;
}

} // namespace warplens::trace
