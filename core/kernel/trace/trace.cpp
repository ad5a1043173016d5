#include "core/kernel/trace/trace.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::trace {
namespace {

constexpr std::size_t maxFindings = 64;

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

std::string Array::memberAt(std::int64_t offset) const {
    const auto field = std::ranges::find(type.fields, offset % type.elementBytes, &ptx::Field::offset);
    return nameAt(offset) + (field != type.fields.end() && !field->path.empty() ? '.' + field->path : "");
}

std::string Array::typeText() const {
    std::string text = type.spelling;
    for (const std::int64_t length : type.shape) {
        text += fmt::format("[{}]", length);
    }
    return text;
}

std::string_view Wording::of(Space space) const {
    constexpr auto names = std::to_array({"generic", "global", "constant", "shared", "local", "parameter"});
    return syclRank > 0 && space == Space::Shared ? "local" : names[static_cast<std::size_t>(space)];
}

std::string Wording::coordinatesOf(const Dim3& size, std::int64_t number) const {
    std::string text;
    const std::size_t rank = syclRank > 0 ? syclRank : size.rank();
    for (std::size_t i = 0; i < rank; ++i) {
        text += fmt::format("{}{}", i > 0 ? "," : "", size.placeOf(number)[syclRank > 0 ? rank - 1 - i : i]);
    }
    return text;
}

std::string Wording::placeOf(const Dim3& size, std::int64_t number) const {
    const std::string text = coordinatesOf(size, number);
    return text.find(',') != std::string::npos ? '(' + text + ')' : text;
}

Work& Work::operator+=(const Work& other) {
    steps += other.steps;
    products += other.products;
    warpAccesses += other.warpAccesses;
    laneAccesses += other.laneAccesses;
    writtenBytes += other.writtenBytes;
    return *this;
}

std::string Trace::nameOf(ThreadId id) const {
    const std::string own = fmt::format("{} {}", wording.thread(), wording.placeOf(block, id.thread));
    return grid.count() > 1 ? fmt::format("{} of {} {}", own, wording.block(), wording.placeOf(grid, id.block)) : own;
}

void Trace::note(std::string text) {
    if (notes.size() <= maxFindings && std::ranges::count(notes, text) == 0) {
        notes.push_back(notes.size() < maxFindings ? std::move(text) : "Further notes are left out.");
    }
}

void Trace::print(std::string_view text) {
    if (constexpr std::size_t maxPrinted = std::size_t{1} << 16; printed.size() < maxPrinted) {
        printed += text;
    } else if (!text.empty()) {
        note("Only the first 64 KiB that printf wrote are kept.");
    }
}

bool Trace::isNew(const Finding& finding) {
    const Finding::Key key = finding.key();
    std::size_t ofKind = 0;
    Finding* lastOfKind = nullptr;
    for (Finding& known : findings) {
        if (known.kind != finding.kind) {
            continue;
        }
        if (known.key() == key) {
            known.countWith(finding);
            return false;
        }
        ++ofKind;
        lastOfKind = &known;
    }
    if (ofKind < maxFindings) {
        return true;
    }
    unlistedFindings.insert(key);
    // An unlisted finding must still keep the kernel from a GPU.
    lastOfKind->couldHangOrFault = lastOfKind->couldHangOrFault || finding.couldHangOrFault;
    return false;
}

void addCosts(std::vector<LineCost>& costs, const std::vector<LineCost>& later) {
    for (const LineCost& added : later) {
        const auto sum = std::ranges::lower_bound(costs, added.key(), {}, &LineCost::key);
        if (sum == costs.end() || sum->key() != added.key()) {
            costs.insert(sum, added);
            continue;
        }
        sum->mergedLines.insert(added.mergedLines.begin(), added.mergedLines.end());
        sum->requests += added.requests;
        sum->cost = {sum->cost.actual + added.cost.actual, sum->cost.ideal + added.cost.ideal};
        sum->worst = added.worst.cost.excess() > sum->worst.cost.excess() ? added.worst : sum->worst;
    }
}

} // namespace warplens::trace
