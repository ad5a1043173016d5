#include "core/kernel/sim/runtime_calls.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/sim/array_access.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/printf.h>

namespace warplens::trace {
namespace {

constexpr std::size_t maxPrinted = std::size_t{1} << 16;

/// What one lane can read of memory, without any of it being logged.
class Reader {
public:
    Reader(const Execution& execution, int lane) : m_execution(execution), m_lane(lane) {}

    [[nodiscard]] Bits numberAt(Bits address, std::size_t bytes) const {
        Bits value = 0;
        peek(m_execution, m_lane, address, {reinterpret_cast<std::uint8_t*>(&value), bytes});
        return value;
    }

    [[nodiscard]] Bits pointerIn(const ptx::Term& argument) const {
        return numberAt(addresses::stackOf(0) + m_execution.context.frameStart + argument.value, 8);
    }

    [[nodiscard]] std::string textAt(Bits address) const {
        std::string text;
        while (text.size() < maxPrinted && numberAt(address, 1) != 0) {
            text += static_cast<char>(numberAt(address++, 1));
        }
        return text;
    }

private:
    const Execution& m_execution;
    int m_lane;
};

/// Formats one conversion, such as "%5.2f". `next` is the address of its argument, and is moved past it.
std::string converted(const std::string& conversion, const Reader& reader, Bits& next) {
    const char letter = conversion.back();
    const bool isFloat = holds("fFeEgGaA", {&letter, 1});
    const std::size_t bytes = isFloat || conversion.find_first_of("lzjtsp") != std::string::npos ? 8 : 4;
    next = (next + bytes - 1) / bytes * bytes + bytes;
    const Bits bits = reader.numberAt(next - bytes, bytes);
    try {
        if (isFloat || letter == 's') {
            return isFloat ? fmt::sprintf(conversion, ptx::f64.toDouble(bits))
                           : fmt::sprintf(conversion, reader.textAt(bits));
        }
        if (letter == 'p') {
            return fmt::format("{:#x}", bits);
        }
        return bytes == 8 ? fmt::sprintf(conversion, static_cast<std::int64_t>(bits))
                          : fmt::sprintf(conversion, static_cast<int>(bits));
    } catch (const fmt::format_error&) {
        return conversion;
    }
}

std::string printed(const Reader& reader, std::span<const ptx::Term> arguments) {
    const std::string format = reader.textAt(reader.pointerIn(arguments[0]));
    Bits next = reader.pointerIn(arguments[1]);
    std::string text;
    for (std::size_t at = 0; at < format.size() && text.size() < maxPrinted; ++at) {
        const std::size_t end = format[at] == '%' ? format.find_first_not_of("0123456789.+- #hlzjt", at + 1) : at;
        const std::string piece = format.substr(at, std::min(end, format.size()) - at + 1);
        // A width in the thousands would only fill up memory.
        const bool isSane = std::ranges::all_of(
            split(piece, "%.+- #"), [](std::string_view part) { return std::ranges::count_if(part, isDigit) < 4; });
        text += piece.size() > 1 && piece != "%%" && isSane ? converted(piece, reader, next) : piece.substr(0, 1);
        at += piece.size() - 1;
    }
    return text;
}

} // namespace

void callRuntime(const Execution& execution, const std::string& name, std::span<const ptx::Term> arguments) {
    if (name == "__assertfail" && !arguments.empty()) {
        const Reader reader(execution, execution.firstLane());
        execution.halt(Finding::Kind::Assertion,
                       "fails the assertion " + shortened(reader.textAt(reader.pointerIn(arguments[0])), 100));
    }
    if (name != "vprintf" || arguments.size() != 2) {
        throw InputError(fmt::format("{}: the kernel calls {}, which cannot be traced",
                                     execution.launch.module.lines.nameOf(execution.line()), ptx::demangled(name)),
                         "its code is not in the file");
    }
    forEachLane(execution.lanes,
                [&](int lane) { execution.launch.trace.print(printed(Reader(execution, lane), arguments)); });
}

} // namespace warplens::trace
