#include "core/kernel/trace/arguments.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <random>

namespace warplens::trace {
namespace {

std::optional<ptx::Type> numberTypeNamed(std::string_view name) {
    constexpr auto names = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"f32", "float"},
         {"f64", "double"},
         {"f16", "half,__half,half_t"},
         {"bf16", "bfloat16,nv_bfloat16,__nv_bfloat16,bfloat16_t"},
         {"e4m3", "__nv_fp8_e4m3"},
         {"e5m2", "__nv_fp8_e5m2"},
         {"s8", "char,signed char,int8_t"},
         {"u8", "bool,uchar,unsigned char,uint8_t"},
         {"s16", "short,int16_t"},
         {"u16", "ushort,unsigned short,uint16_t"},
         {"s32", "int,int32_t"},
         {"u32", "unsigned,uint,unsigned int,uint32_t"},
         {"s64", "long,long long,longlong,int64_t,ptrdiff_t"},
         {"u64", "ulong,unsigned long,unsigned long long,ulonglong,uint64_t,size_t"}});
    name.remove_prefix(name.starts_with("std::") ? 5 : 0);
    for (const auto& [own, spellings] : names) {
        if (name == own || std::ranges::count(split(spellings, ","), name) > 0) {
            return ptx::typeNamed(own);
        }
    }
    return std::nullopt;
}

bool isVector(std::string_view name) {
    return !numberTypeNamed(name) && !name.empty() && name.back() >= '2' && name.back() <= '4' &&
           numberTypeNamed(name.substr(0, name.size() - 1));
}

/// A number, a vector such as `float4`, or the structure that the parameter points at.
ptx::SourceType elementNamed(std::string_view name, const ptx::Field& pointer) {

    const std::optional<ptx::Type> number = numberTypeNamed(isVector(name) ? name.substr(0, name.size() - 1) : name);
    if (!number && pointer.target && pointer.target->spelling == name && !pointer.target->fields.empty()) {
        return *pointer.target;
    }
    if (!number) {
        throw InputError(fmt::format("'{}' is not a type that a buffer can hold", shortened(name, 40)),
                         "use float, double, half, bfloat16, int, uint8_t, float4 or the like");
    }
    ptx::SourceType type{std::string(name)};
    for (int i = 0; i < (isVector(name) ? name.back() - '0' : 1); ++i) {
        type.fields.push_back({type.elementBytes, *number});
        type.elementBytes += number->bits / 8;
    }
    return type;
}

Bits integerOf(std::string_view text, std::string_view given, ptx::Type type) {
    const bool isNegative = text.starts_with('-');
    std::string_view digits = text.substr(isNegative ? 1 : 0);
    const bool isHex = digits.starts_with("0x");
    digits = digits.substr(0, digits.find_last_not_of("ul") + 1).substr(isHex ? 2 : 0);
    Bits magnitude = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude, isHex ? 16 : 10);
    const Bits value = isNegative ? 0 - magnitude : magnitude;
    const bool isNegativeInType = type.isSigned() && value >> 63 != 0;
    if (error != std::errc() || end != digits.data() + digits.size() || type.extended(value) != value ||
        isNegativeInType != (isNegative && magnitude > 0)) {
        throw InputError(fmt::format("'{}' is not a valid {}signed integer of {} bits", shortened(given, 40),
                                     type.isSigned() ? "" : "un", type.bits));
    }
    return value;
}

Bits numberOf(std::string_view given, ptx::Type type) {
    const std::string lower = lowercase(trimmed(given));
    std::string_view text = std::string_view(lower).substr(lower.starts_with('+') ? 1 : 0);
    if (text == "true" || text == "false") {
        return type.fromDouble(text == "true" ? 1 : 0);
    }
    if (!type.isFloat()) {
        return integerOf(text, given, type);
    }
    text.remove_suffix(text.ends_with('f') && !text.ends_with("inf") ? 1 : 0);
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) {
        throw InputError(fmt::format("'{}' is not a number", shortened(given, 40)));
    }
    return type.fromDouble(number);
}

void put(std::vector<std::uint8_t>& bytes, std::int64_t offset, ptx::Type type, Bits value) {
    if (offset >= 0 && offset + type.bits / 8 <= std::ssize(bytes)) {
        std::memcpy(bytes.data() + offset, &value, type.bits / 8);
    }
}

/// `rule` is empty, "iota", "random", or numbers that repeat.
void fill(Array& array, std::string_view rule) {
    const std::vector<std::string_view> listed = split(rule, ", \t\r\n{}[]");
    std::seed_seq seed(array.name.begin(), array.name.end());
    std::mt19937 random(seed);
    array.contents.resize(array.bytes);
    for (std::size_t i = 0; i < array.numbers(); ++i) {
        const ptx::Field& field = array.fieldOf(i);
        Bits value = 0;
        if (listed.empty()) {
            value = array.type.spelling == "bool" ? 1 : field.type.fromDouble(static_cast<double>(i % 7 + 1));
        } else if (rule == "iota") {
            value = field.type.isFloat() ? field.type.fromDouble(static_cast<double>(i)) : i;
        } else if (rule == "random") {
            value = field.type.isFloat() ? field.type.fromDouble(std::ldexp(static_cast<double>(random() % 256), -8))
                                         : random() % 100;
        } else {
            value = numberOf(listed[i % listed.size()], field.type);
        }
        put(array.contents, array.offsetOf(i), field.type, field.isPointer ? 0 : value);
    }
}

/// "float[8,8]" or "float[8][8]", and after a colon or an equals sign its contents.
Array bufferOf(std::string name, std::string_view text, const ptx::Field& pointer, std::int64_t room) {
    const std::size_t open = text.find('[');
    const std::size_t end = std::min(text.find_first_of(":=", open), text.size());
    Array array{std::move(name), Space::Global, elementNamed(trimmed(text.substr(0, open)), pointer)};
    array.bytes = array.type.elementBytes;
    for (const std::string_view word : split(text.substr(open, end - open), "[], ")) {
        const std::int64_t length = parseNumber(word).value_or(0);
        if (length < 1) {
            throw InputError(fmt::format("'{}' is not a length", shortened(word, 40)),
                             "write a buffer like float[8,8]");
        }
        if (length > room / array.bytes) {
            throw InputError(fmt::format("the buffers are past the limit of {} MiB", maxBufferBytes >> 20),
                             "trace a smaller problem");
        }
        array.bytes *= array.type.shape.emplace_back(length);
    }
    if (array.type.shape.empty() || !trimmed(text.substr(0, end)).ends_with(']')) {
        throw InputError(fmt::format("'{}' is not a buffer", shortened(text, 40)), "write it like float[8,8]");
    }
    fill(array, trimmed(text.substr(std::min(end + 1, text.size()))));
    return array;
}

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
    std::int64_t room = maxBufferBytes;
    std::size_t number = 0;
    for (const std::span<const Array> arrays : {earlier, std::span<const Array>(setup.arrays)}) {
        for (const Array& array : arrays) {
            room -= array.bufferNumber >= number && array.symbol.empty() ? array.bytes : 0;
            number = array.symbol.empty() ? std::max(number, array.bufferNumber + 1) : number;
        }
    }
    Array& array = setup.arrays.emplace_back(bufferOf(name, text, field, room));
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

void bindField(Setup& setup, const std::string& name, const ptx::Field& field, std::string_view text,
               std::span<const Array> earlier) {
    Parameter& parameter = setup.parameters.back();
    const bool isBuffer = text.find_first_of("[@") != std::string_view::npos;
    if (!field.isPointer && isBuffer) {
        throw InputError(fmt::format("it takes a number of type {}, not a buffer", field.spelling));
    }
    if (!field.isPointer) {
        put(parameter.bytes, field.offset, field.type, numberOf(text, field.type));
    } else if (isBuffer && field.offset + 8 <= std::ssize(parameter.bytes)) {
        if (text.starts_with('@')) {
            parameter.pointers.push_back({field.offset, reusedBuffer(setup, name, text.substr(1), earlier)});
        } else {
            parameter.pointers.push_back({field.offset, setup.arrays.size()});
            addBuffer(setup, name, field, text, earlier);
        }
    } else if (text != "null" && text != "nullptr" && text != "0") {
        throw InputError(fmt::format("it takes a buffer, not '{}'", shortened(text, 40)),
                         fmt::format("write {}[8,8], or null",
                                     field.spelling == "void" || field.spelling.empty() ? "float" : field.spelling));
    }
}

void bindOne(Setup& setup, const ptx::SourceName& source, std::int64_t bytes, std::string_view text,
             std::span<const Array> earlier) {
    setup.parameters.push_back({std::vector<std::uint8_t>(bytes)});
    std::vector<ptx::Field> fields = source.type.fields;
    if (source.type.elementBytes == 0) {
        // Without debug data, only the parameter's size and the way the argument is written can tell its type.
        const bool isFraction = text.find('.') != std::string_view::npos;
        const ptx::Type number =
            ptx::typeNamed(fmt::format("{}{}", isFraction ? 'f' : 's', 8 * bytes)).value_or(ptx::Type());
        fields = {{0, number, bytes == 8 && text.find_first_of("[@") != std::string_view::npos, "integer"}};
    }
    const std::vector<std::string_view> members = text.starts_with('{') ? membersIn(text) : std::vector{text};
    if (members.size() != fields.size()) {
        throw InputError(fmt::format("{} has {}, but this argument has {}", source.type.spelling,
                                     counted(std::ssize(fields), "member"), members.size()),
                         "write a structure like {4, 0.5, float[16]}");
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
        bindField(setup, fields[i].path.empty() ? source.name : source.name + '.' + fields[i].path, fields[i],
                  members[i], earlier);
    }
}

std::string signatureOf(std::span<const ptx::SourceName> parameters) {
    std::vector<std::string> parts;
    parts.reserve(parameters.size());
    for (const auto& [name, type] : parameters) {
        parts.emplace_back(trimmed(type.spelling + ' ' + name));
    }
    return "the kernel takes (" + join(parts, ", ") + ")";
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

bool isBufferType(std::string_view name) {
    return numberTypeNamed(name) || isVector(name);
}

std::optional<std::string_view> argumentName(std::string_view argument) {
    const std::size_t end = argument.find_first_of("=[{");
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
            blaming(array.name, [&] { fill(array, trimmed(text.substr(text.starts_with(':') ? 1 : 0))); });
        }
    }
}

} // namespace warplens::trace
