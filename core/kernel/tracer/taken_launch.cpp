#include "core/kernel/tracer/taken_launch.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/trace/arguments.hpp"
#include "core/kernel/tracer/guesses.hpp"

#include <fmt/ranges.h>

namespace warplens::trace {
namespace {

using frontend::WrittenArgument;
using frontend::WrittenLaunch;

/// Up to these sizes a trial run can tell how long a buffer should be, and a figure can be taken in.
constexpr std::int64_t maxSmallThreads = 1 << 14;
constexpr std::int64_t maxSmallInteger = 1 << 9;
constexpr std::int64_t maxSmallElements = 1 << 16;

std::string sidesText(const WrittenLaunch& written, std::size_t place) {
    return place < written.configuration.size() ? fmt::format("{}", fmt::join(written.configuration[place], ",")) : "";
}

/// Counts up to just past maxSmallThreads.
std::int64_t threadsIn(std::string_view grid, std::string_view block) {
    std::int64_t threads = 1;
    for (const std::string_view sides : {grid, block}) {
        for (const std::string_view side : split(sides, ",xX() ")) {
            threads =
                std::min(threads * std::clamp<std::int64_t>(parseNumber(side).value_or(1), 1, maxSmallThreads + 1),
                         maxSmallThreads + 1);
        }
    }
    return threads;
}

/// What the source says of the parameters that the user has left blank.
class SourceArguments {
public:
    SourceArguments(const GuessedKernel& kernel, const WrittenLaunch& written)
        : m_parameters(parametersOf(kernel.module.functions[kernel.kernel], kernel.info)) {
        const LaunchForm form = kernel.formWith({});
        for (std::size_t i = 0; i < m_parameters.size(); ++i) {
            const auto question = std::ranges::find(form.questions, m_parameters[i].name, &Question::name);
            if (question == form.questions.end() || !question->given.empty()) {
                continue;
            }
            const std::string text = i < written.arguments.size() ? textOf(m_parameters[i], written.arguments[i]) : "";
            if (!text.empty()) {
                values.emplace_back(m_parameters[i].name, text);
            }
            isWhole = isWhole && !text.empty();
            lacksBuffer = lacksBuffer || (text.empty() && holds(question->guess, "["));
        }
    }

    /// Drops the sizes and the buffers, which only make sense together.
    void dropSizes() {
        std::erase_if(values, [&](const std::pair<std::string, std::string>& value) {
            const ptx::SourceType& type = std::ranges::find(m_parameters, value.first, &ptx::SourceName::name)->type;
            return value.second != "null" && std::ranges::any_of(type.fields, [](const ptx::Field& field) {
                       return !field.type.isFloat() && field.type.bits >= 16;
                   });
        });
    }

    std::vector<std::pair<std::string, std::string>> values;
    bool isWhole = true;
    bool lacksBuffer = false;
    std::int64_t maxInteger = 0;
    std::int64_t maxElements = 0;

private:
    std::string bufferOf(const ptx::Field& field, const WrittenArgument& argument) {
        if (argument.isNull || argument.numbers == std::vector<std::string>{"0"}) {
            return "null";
        }
        const bool isTyped = field.target && !field.target->fields.empty() && field.target->elementBytes > 0;
        const std::int64_t elementBytes = isTyped ? field.target->elementBytes : 1;
        const std::int64_t elements = argument.elements > 0 ? argument.elements : argument.bytes / elementBytes;
        if (elements > 0 && argument.sameAs && *argument.sameAs < m_parameters.size()) {
            return '@' + m_parameters[*argument.sameAs].name;
        }
        maxElements = std::max(maxElements, elements);
        return elements > 0 ? fmt::format("{}[{}]{}", isTyped ? field.target->spelling : "uint8_t", elements,
                                          argument.isZeroed ? ":0" : "")
                            : "";
    }

    std::string numberFor(const ptx::Field& field, const std::string& text) {
        const std::optional<std::int64_t> integer = parseNumber(text);
        if (field.type.isFloat()) {
            return text;
        }
        const auto bits = static_cast<Bits>(integer.value_or(0));
        maxInteger = std::max(maxInteger, integer.value_or(0));
        return integer ? roundedText(field.type, bits, 0) : "";
    }

    /// It is empty unless every member is known.
    std::string textOf(const ptx::SourceName& parameter, const WrittenArgument& argument) {
        const std::vector<ptx::Field>& fields = parameter.type.fields;
        const std::vector<std::string> numbers = argument.numbers.value_or(std::vector<std::string>());
        const std::int64_t pointers = std::ranges::count(fields, true, &ptx::Field::isPointer);
        if (fields.size() > 1 && (pointers > 1 || std::ssize(numbers) + pointers != std::ssize(fields))) {
            return {};
        }
        std::vector<std::string> members;
        for (auto next = numbers.begin(); const ptx::Field& field : fields) {
            if (field.isPointer) {
                members.push_back(bufferOf(field, argument));
            } else {
                members.push_back(next != numbers.end() ? numberFor(field, *next++) : "");
            }
        }
        if (members.empty() || std::ranges::count(members, "") > 0) {
            return {};
        }
        return members.size() == 1 ? members.front() : '{' + join(members, ", ") + '}';
    }

    std::vector<ptx::SourceName> m_parameters;
};

/// Gives all arguments their names, and leaves out those that are for the host.
std::vector<std::string> namedArguments(const GuessedKernel& kernel, const WrittenLaunch& written) {
    std::vector<std::string> arguments = kernel.given.arguments;
    std::erase_if(arguments, [&](const std::string& argument) {
        return std::ranges::count(written.hostNames, argumentName(argument).value_or("")) > 0;
    });
    const std::vector<ptx::SourceName> parameters = parametersOf(kernel.module.functions[kernel.kernel], kernel.info);
    const SortedArguments sorted =
        sortedArguments(arguments, parameters, variablesOf(kernel.module, kernel.kernel, kernel.info));
    if (!sorted.firstError.empty()) {
        throw InputError(sorted.firstError, signatureOf(parameters));
    }
    std::vector<std::string> named;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (!sorted.ofParameters[i].empty()) {
            named.push_back(fmt::format("{}={}", parameters[i].name, sorted.ofParameters[i]));
        }
    }
    for (const auto& [name, text] : sorted.ofVariables) {
        named.push_back(fmt::format("{}={}", name, text));
    }
    return named;
}

/// Fills the blanks of a launch step by step, and keeps account of where each value came from.
class LaunchTaker {
public:
    LaunchTaker(GuessedKernel kernel, frontend::CudaProgram& program, TakenLaunch& taken)
        : m_kernel(std::move(kernel)), m_program(program), m_taken(taken), m_asked(m_kernel.given) {
        m_kernel.written.clear();
    }

    [[nodiscard]] LaunchText take() && {
        const WrittenLaunch written = m_program.writtenLaunchOf(m_asked).value_or(WrittenLaunch());
        m_taken.place = fmt::format("line {}{}", written.line, written.file.empty() ? "" : " of " + written.file);
        LaunchText& launch = m_kernel.given;
        launch.arguments = namedArguments(m_kernel, written);
        const bool hasOwnSizes = std::ranges::any_of(m_asked.arguments, [](const std::string& argument) {
            return parseNumber(argument.substr(argument.find('=') + 1)).value_or(0) > 1;
        });
        SourceArguments arguments(m_kernel, written);
        const bool isTooLarge = arguments.lacksBuffer && !hasOwnSizes &&
                                (threadsIn(sidesText(written, 0), sidesText(written, 1)) > maxSmallThreads ||
                                 arguments.maxInteger > maxSmallInteger);
        if (isTooLarge) {
            arguments.dropSizes();
        } else {
            takeSides(launch.grid, "--grid", sidesText(written, 0));
            takeSharedBytes(written);
        }
        takeSides(launch.block, "--block", sidesText(written, 1));
        for (const auto& [name, text] : arguments.values) {
            launch.arguments.push_back(fmt::format("{}={}", name, text));
            m_taken.fromSource.emplace_back("--arg", launch.arguments.back());
        }
        Guesses guesses = guessesFor(m_kernel);
        if (launch.grid.empty() || (m_kernel.formWith(guesses).hasDynamicShared && !launch.sharedBytes)) {
            followGuesses(guesses, hasOwnSizes || (!arguments.lacksBuffer && !isTooLarge));
        }
        return finish(guesses);
    }

private:
    void takeSides(std::string& field, const char* flag, const std::string& sides) {
        if (field.empty() && !sides.empty()) {
            field = sides;
            m_taken.fromSource.emplace_back(flag, sides);
        }
    }

    void takeSharedBytes(const WrittenLaunch& written) {
        if (const std::optional<std::int64_t> bytes = parseNumber(sidesText(written, 2));
            bytes && !m_kernel.given.sharedBytes) {
            m_kernel.given.sharedBytes = bytes;
            m_taken.fromSource.emplace_back("--shared-bytes", std::to_string(*bytes));
        }
    }

    /// Works out the source's grid and shared bytes from the guessed sizes, and then guesses the buffers for that grid.
    void followGuesses(Guesses& guesses, bool mayBeLarge) {
        const LaunchText filled = m_kernel.formWith(guesses).filled;
        LaunchText asked = m_asked;
        asked.block = filled.block;
        std::erase_if(asked.arguments, [](const std::string& argument) { return !argumentName(argument); });
        asked.arguments.insert(asked.arguments.end(), filled.arguments.begin(), filled.arguments.end());
        const WrittenLaunch written = m_program.writtenLaunchOf(asked).value_or(WrittenLaunch());
        takeSharedBytes(written);
        const std::string grid = sidesText(written, 0);
        if (!m_kernel.given.grid.empty() || grid.empty() ||
            (!mayBeLarge && threadsIn(grid, filled.block) > maxSmallThreads)) {
            return;
        }
        takeSides(m_kernel.given.grid, "--grid", grid);
        GuessedKernel sized = m_kernel;
        sized.given.block = filled.block;
        for (const Question& question : m_kernel.formWith(guesses).questions) {
            if (question.given.empty() && parseNumber(question.guess)) {
                guesses.arguments[question.name] = question.guess;
                sized.given.arguments.push_back(question.name + '=' + question.guess);
            }
        }
        for (auto& [name, text] : guessesFor(sized).arguments) {
            guesses.arguments[name] = holds(text, "[") ? text : guesses.arguments[name];
        }
        std::erase_if(guesses.arguments, [](const auto& guess) { return guess.second.empty(); });
    }

    [[nodiscard]] LaunchText finish(const Guesses& guesses) {
        LaunchText filled = m_kernel.formWith(guesses).filled;
        LaunchText blanked = filled;
        const Guesses guessed = takeGuesses(blanked);
        for (const auto& [flag, text] :
             {std::pair("--grid", guessed.grid),
              {"--block", guessed.block},
              {"--shared-bytes",
               blanked.sharedBytes != filled.sharedBytes ? std::to_string(filled.sharedBytes.value_or(0)) : ""}}) {
            if (!text.empty()) {
                m_taken.guessed.emplace_back(flag, text);
            }
        }
        for (const std::string& argument : filled.arguments) {
            if (std::ranges::count(blanked.arguments, argument) == 0) {
                m_taken.guessed.emplace_back("--arg", argument);
            }
        }
        return filled;
    }

    GuessedKernel m_kernel; ///< Its given launch also gets the values from the source.
    frontend::CudaProgram& m_program;
    TakenLaunch& m_taken;
    LaunchText m_asked;
};

} // namespace

LaunchText takenLaunchOf(GuessedKernel kernel, frontend::CudaProgram& program, TakenLaunch& taken) {
    return LaunchTaker(std::move(kernel), program, taken).take();
}

std::optional<Guesses> smallLaunchOf(const GuessedKernel& kernel, frontend::CudaProgram& program) {
    const std::optional<WrittenLaunch> written = program.writtenLaunchOf(kernel.given);
    if (!written || !kernel.given.grid.empty() || !kernel.earlier.empty()) {
        return std::nullopt;
    }
    Guesses guesses{sidesText(*written, 0), sidesText(*written, 1)};
    const SourceArguments arguments(kernel, *written);
    if (!arguments.isWhole || guesses.grid.empty() || guesses.block.empty() ||
        arguments.maxElements > maxSmallElements || threadsIn(guesses.grid, guesses.block) > maxSmallThreads) {
        return std::nullopt;
    }
    guesses.arguments.insert(arguments.values.begin(), arguments.values.end());
    return guesses;
}

} // namespace warplens::trace
