#include "core/kernel/trace/arguments.hpp"

#include "core/base/text.hpp"
#include "core/kernel/trace/tensor_map_bytes.hpp"
#include "core/lang/eval/evaluator.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace warplens::trace {
namespace {

/// The values of "{1, float[2,2]}", at any depth of braces.
std::vector<std::string_view> membersIn(std::string_view text) {
    std::vector<std::string_view> members;
    std::size_t start = 0;
    bool isInBrackets = false;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        const char character = at < text.size() ? text[at] : ',';
        isInBrackets = character == '[' || (isInBrackets && character != ']');
        if (character == '{' || character == '}' || (character == ',' && !isInBrackets)) {
            members.push_back(trimmed(text.substr(start, at - start)));
            start = at + 1;
        }
    }
    std::erase(members, "");
    return members;
}

/// The index in Setup::arrays of the latest buffer called `wanted`. A buffer of an earlier launch is added first.
std::size_t reusedBuffer(Setup& setup, const std::string& name, std::string_view wanted,
                         std::span<const Array> earlier) {
    const auto isWanted = [&](const Array& array) { return array.symbol.empty() && array.buffer == wanted; };
    if (const auto own = std::ranges::find_if(setup.arrays, isWanted); own != setup.arrays.end()) {
        return own - setup.arrays.begin();
    }
    const auto found = std::ranges::find_if(earlier.rbegin(), earlier.rend(), isWanted);
    if (found == earlier.rend()) {
        throw InputError(fmt::format("no earlier buffer is called '{}'", shortened(wanted, 40)),
                         "a buffer has the name of the parameter that first got it");
    }
    setup.arrays.emplace_back(*found).name = name;
    return setup.arrays.size() - 1;
}

void addBuffer(Setup& setup, const std::string& name, const ptx::Field& field, std::string_view text,
               std::span<const Array> earlier) {
    std::size_t number = 0;
    for (const std::span<const Array> arrays : {earlier, std::span<const Array>(setup.arrays)}) {
        for (const Array& array : arrays) {
            number = array.symbol.empty() ? std::max(number, array.bufferNumber + 1) : number;
        }
    }
    Array& array = setup.arrays.emplace_back(bufferOf(name, text, field, setup.launch.files));
    array.buffer = name;
    array.bufferNumber = number;
    array.pointee = field.target;
    const std::optional<ptx::Type> pointed = numberTypeNamed(field.spelling);
    if (const ptx::Type own = array.type.fields.front().type;
        pointed && pointed->bits > 8 && (pointed->bits != own.bits || pointed->exponentBits != own.exponentBits)) {
        setup.notes.push_back(fmt::format("{} points at {}, but its buffer holds {}. The bits are taken as they are.",
                                          name, field.spelling, array.type.spelling));
    }
}

bool namesBuffer(std::string_view text) {
    return text.find_first_of("[@") != std::string_view::npos || !dataFilesIn(text).empty();
}

/// `text` is a file's name, and perhaps a tilde and a tolerance.
void addExpectation(Setup& setup, std::size_t array, std::string_view text) {
    const std::size_t tilde = text.find('~', std::min(text.rfind(".npy"), text.size()));
    const std::string name(trimmed(text.substr(0, tilde)));
    setup.expectations.push_back({array, name, fileFor(setup.arrays[array], name, setup.launch.files)});
    if (tilde != std::string_view::npos) {
        setup.expectations.back().tolerance = std::abs(ptx::f64.toDouble(numberOf(text.substr(tilde + 1), ptx::f64)));
    }
}

void bindField(Setup& setup, const std::string& name, const ptx::Field& field, std::string_view text,
               std::span<const Array> earlier) {
    Parameter& parameter = setup.parameters.back();
    const bool isBuffer = namesBuffer(text);
    const std::size_t arrow = text.find("->");
    const std::string_view expected = arrow != std::string_view::npos ? text.substr(arrow + 2) : "";
    text = trimmed(text.substr(0, arrow));
    if (!field.isPointer && isBuffer) {
        throw InputError(fmt::format("it takes a number of type {}, not a buffer", field.spelling));
    }
    if (!field.isPointer) {
        putNumber(parameter.bytes, field.offset, field.type, numberOf(text, field.type));
    } else if (isBuffer && field.offset + 8 <= std::ssize(parameter.bytes)) {
        if (text.starts_with('@')) {
            parameter.pointers.push_back({field.offset, reusedBuffer(setup, name, text.substr(1), earlier)});
        } else {
            parameter.pointers.push_back({field.offset, setup.arrays.size()});
            addBuffer(setup, name, field, text, earlier);
        }
        if (arrow != std::string_view::npos) {
            addExpectation(setup, parameter.pointers.back().array, expected);
        }
    } else if (text != "null" && text != "nullptr" && text != "0") {
        throw InputError(fmt::format("it takes a buffer, not '{}'", shortened(text, 40)),
                         fmt::format("write {}[8,8], or null",
                                     field.spelling == "void" || field.spelling.empty() ? "float" : field.spelling));
    }
}

/// Without debug data, only a parameter's size and the way the argument is written can tell its type. The members of a
/// structure are taken for pointers and for numbers of 32 bits.
std::vector<ptx::Field> fieldsWrittenAs(std::span<const std::string_view> members, std::int64_t bytes, bool isFloat) {
    std::vector<ptx::Field> fields;
    std::int64_t end = 0;
    for (const std::string_view text : members) {
        const bool isPointer = namesBuffer(text) || text.starts_with("null");
        const std::int64_t ofMember = isPointer ? 8 : 4;
        const std::int64_t size = members.size() == 1 && bytes <= 8 ? std::max<std::int64_t>(bytes, 1) : ofMember;
        const char integer = text.starts_with('-') ? 's' : 'u';
        const char kind = !isPointer && (isFloat || text.find('.') != std::string_view::npos) ? 'f' : integer;
        end = (end + size - 1) / size * size + size;
        fields.push_back({end - size, ptx::typeNamed(fmt::format("{}{}", kind, 8 * size)).value_or(ptx::Type()),
                          isPointer && size == 8, isPointer && size == 8 ? "" : fmt::format(".b{}", 8 * size),
                          members.size() > 1 ? std::to_string(fields.size()) : ""});
    }
    if (end > bytes || end + 8 <= bytes) {
        throw InputError(fmt::format("it takes {} bytes, but this argument has {}", bytes, end),
                         "write a structure like {4, 0.5, float[16]}");
    }
    return fields;
}

/// The buffer that holds exactly a map's tensor, as in "half[128,64]".
std::string bufferFor(const TensorMap& map) {
    std::vector<std::int64_t> shape{map.dims.back()};
    for (std::size_t dim = map.strideBytes.size(); dim-- > 0;) {
        shape.push_back(map.strideBytes[dim] /
                        std::max<std::int64_t>(1, dim > 0 ? map.strideBytes[dim - 1] : map.elementBytes()));
    }
    return fmt::format("{}[{}]", map.type.name, fmt::join(shape, ","));
}

/// `text` is `TensorMap(…)`, and perhaps `over` and a buffer.
void bindTensorMap(Setup& setup, const std::string& name, std::string_view text, std::span<const Array> earlier) {
    constexpr std::string_view word = " over ";
    const std::size_t end = std::min(text.find(word), text.size());
    std::vector<std::uint8_t>& bytes = setup.parameters.back().bytes;
    if (bytes.size() != sizeof(TensorMapBytes)) {
        throw InputError(fmt::format("it takes {} bytes, and not a tensor map", bytes.size()),
                         "declare it const __grid_constant__ CUtensorMap");
    }
    const Value value = [&] {
        try {
            return evaluate(text.substr(0, end), Catalogue()).subject;
        } catch (const InputError& error) {
            throw InputError(error.what(), error.diagnostic().hint); // Its span is not in the kernel's source.
        }
    }();
    const auto* const map = value.get<TensorMap>();
    if (map == nullptr) {
        throw InputError(fmt::format("'{}' is no tensor map", shortened(text, 40)));
    }
    std::ranges::copy(bytesOf({*map}), bytes.begin());
    bindField(setup, name, {.type = {.bits = 64}, .isPointer = true, .spelling = "void"},
              end < text.size() ? std::string(trimmed(text.substr(end + word.size()))) : bufferFor(*map), earlier);
}

void bindOne(Setup& setup, const ptx::SourceName& source, std::int64_t bytes, std::string_view text,
             std::span<const Array> earlier) {
    setup.parameters.push_back({std::vector<std::uint8_t>(bytes)});
    if (text.starts_with("TensorMap(")) {
        bindTensorMap(setup, source.name, text, earlier);
        return;
    }
    std::vector<ptx::Field> fields = source.type.fields;
    const std::vector<std::string_view> members = text.starts_with('{') ? membersIn(text) : std::vector{text};
    if (source.type.elementBytes == 0) {
        fields = fieldsWrittenAs(members, bytes, fields.size() == 1 && fields.front().type.isFloat());
    }
    if (members.size() != fields.size()) {
        throw InputError(fmt::format("{} has {}, but this argument has {}", source.type.spelling,
                                     counted(std::ssize(fields), "member"), members.size()),
                         "write a structure like {4, 0.5, float[16]}");
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
        // A tensor's only pointer lies deep inside private members.
        const bool isOwn = fields[i].path.empty() || (fields[i].isPointer && fields[i].path.ends_with("ptr_") &&
                                                      std::ranges::count(fields, true, &ptx::Field::isPointer) == 1);
        bindField(setup, isOwn ? source.name : source.name + '.' + fields[i].path, fields[i], members[i], earlier);
    }
}

template <class Work>
void blaming(const std::string& name, const Work& work) {
    try {
        work();
    } catch (const InputError& error) {
        throw InputError(error.diagnostic().within(fmt::format("for {}: ", name)));
    }
}

} // namespace

std::string signatureOf(std::span<const ptx::SourceName> parameters) {
    std::vector<std::string> parts;
    parts.reserve(parameters.size());
    for (const auto& [name, type] : parameters) {
        parts.emplace_back(trimmed(type.spelling + ' ' + name));
    }
    return "the kernel takes (" + join(parts, ", ") + ")";
}

std::optional<std::string_view> argumentName(std::string_view argument) {
    const std::size_t end = argument.find_first_of("=[{(");
    return end != std::string_view::npos && argument[end] == '=' ? std::optional(trimmed(argument.substr(0, end)))
                                                                 : std::nullopt;
}

SortedArguments sortedArguments(std::span<const std::string> arguments, std::span<const ptx::SourceName> parameters,
                                std::span<const Array> variables) {
    SortedArguments sorted{std::vector<std::string_view>(parameters.size())};
    const auto complain = [&](const std::string& problem) {
        sorted.firstError = sorted.firstError.empty() ? problem : sorted.firstError;
    };
    std::vector<std::string_view> unnamed;
    for (const std::string& argument : arguments) {
        const std::optional<std::string_view> named = argumentName(argument);
        if (!named) {
            unnamed.push_back(trimmed(argument));
            continue;
        }
        const std::string_view name = *named;
        const std::string_view text = trimmed(std::string_view(argument).substr(argument.find('=') + 1));
        const auto parameter = std::ranges::find(parameters, name, &ptx::SourceName::name);
        const auto variable = std::ranges::find(variables, name, &Array::name);
        if (parameter != parameters.end()) {
            if (!std::exchange(sorted.ofParameters[parameter - parameters.begin()], text).empty()) {
                complain(fmt::format("there are two arguments for '{}'", name));
            }
        } else if (variable != variables.end() && variable->space != Space::Shared) {
            sorted.ofVariables[variable->name] = text;
        } else {
            complain(fmt::format("there is no parameter '{}'", shortened(name, 40)));
        }
    }
    auto next = unnamed.begin();
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        std::string_view& text = sorted.ofParameters[i];
        // A type without members, such as a static layout, needs no argument.
        if (const ptx::SourceType& type = parameters[i].type;
            text.empty() && type.elementBytes > 0 && type.fields.empty() && (next == unnamed.end() || *next != "{}")) {
            text = "{}";
        }
        text = text.empty() && next != unnamed.end() ? *next++ : text;
    }
    if (next != unnamed.end()) {
        complain(fmt::format("the argument '{}' is one too many", shortened(*next, 40)));
    }
    return sorted;
}

void bindArguments(Setup& setup, const ptx::Function& kernel, std::span<const ptx::SourceName> parameters,
                   const SortedArguments& sorted, std::span<const Array> earlier) {
    constexpr std::int64_t maxParameter = 32768;
    if (const auto missing = std::ranges::find(sorted.ofParameters, "");
        !sorted.firstError.empty() || missing != sorted.ofParameters.end()) {
        throw InputError(sorted.firstError.empty()
                             ? "there is no argument for " + parameters[missing - sorted.ofParameters.begin()].name
                             : sorted.firstError,
                         signatureOf(parameters));
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        blaming(parameters[i].name, [&] {
            bindOne(setup, parameters[i], std::min(kernel.parameters[i].bytes, maxParameter), sorted.ofParameters[i],
                    earlier);
        });
    }
}

void fillVariables(Setup& setup, const SortedArguments& sorted) {
    for (Array& array : setup.arrays) {
        if (const auto given = sorted.ofVariables.find(array.name);
            given != sorted.ofVariables.end() && !array.symbol.empty() && array.space != Space::Shared) {
            // A variable already has its type and shape, so any that the argument gives are skipped.
            const std::string_view text = given->second.substr(given->second.rfind(']') + 1);
            blaming(array.name,
                    [&] { fill(array, trimmed(text.substr(text.starts_with(':') ? 1 : 0)), setup.launch.files); });
        }
    }
}

} // namespace warplens::trace
