#include "core/trace/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace warplens::trace {
namespace {

constexpr std::size_t mostFindings = 64;

std::string placeText(const Dim3& size, std::int64_t number) {
    const auto [x, y, z] = size.placeOf(number);
    if (size.sides[2] > 1) {
        return fmt::format("({},{},{})", x, y, z);
    }
    return size.sides[1] > 1 ? fmt::format("({},{})", x, y) : std::to_string(x);
}

std::int64_t floorDiv(std::int64_t number, std::int64_t by) {
    return (number < 0 ? number - by + 1 : number) / by;
}

} // namespace

std::string Array::nameAt(std::int64_t offset) const {
    std::int64_t index = floorDiv(offset, type.elementBytes);
    std::string subscripts;
    for (std::size_t mode = type.shape.size(); mode > 1; --mode) {
        const std::int64_t outer = floorDiv(index, type.shape[mode - 1]);
        subscripts.insert(0, fmt::format("[{}]", index - outer * type.shape[mode - 1]));
        index = outer;
    }
    return type.shape.empty() && index == 0 ? name : fmt::format("{}[{}]{}", name, index, subscripts);
}

Bits Array::bitsOf(std::size_t number) const {
    Bits value = 0;
    std::memcpy(&value, contents.data() + offsetOf(number), fieldOf(number).type.bits / 8);
    return value;
}

std::string Trace::nameOf(ThreadId id) const {
    return "thread " + placeText(block, id.thread) + (grid.count() > 1 ? " of block " + placeText(grid, id.block) : "");
}

void Trace::note(std::string text) {
    if (notes.size() < mostFindings && std::ranges::count(notes, text) == 0) {
        notes.push_back(std::move(text));
    }
}

bool Trace::isNew(const Finding& finding) {
    std::size_t ofKind = 0;
    for (Finding& known : findings) {
        if (known.kind == finding.kind && known.array == finding.array &&
            std::minmax(known.line, known.otherLine) == std::minmax(finding.line, finding.otherLine)) {
            ++known.count;
            return false;
        }
        ofKind += known.kind == finding.kind ? 1 : 0;
    }
    return ofKind < mostFindings;
}

} // namespace warplens::trace
