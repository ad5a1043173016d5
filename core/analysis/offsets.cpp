#include "core/analysis/offsets.hpp"

#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

constexpr std::int64_t maxSide = std::int64_t{1} << 31;

Layout afterFirstMode(const Layout& layout) {
    const auto rest = [](const IntTuple& tuple) {
        return IntTuple(IntTuple::Modes(tuple.modes().begin() + 1, tuple.modes().end()));
    };
    return {rest(layout.shape()), rest(layout.stride())};
}

} // namespace

OffsetTable::OffsetTable(const Layout& layout) : m_down(layout[0]), m_across(afterFirstMode(layout)) {
    static_cast<void>(FlatLayout(layout)); // Refuses a layout in which a row's and a column's offset overflow together.
    if (m_down.size() > maxSide || m_across.size() > maxSide) {
        throw InputError(fmt::format("a picture of {}×{} cells is past the limit of {} a side", m_down.size(),
                                     m_across.size(), maxSide));
    }
}

} // namespace warplens
