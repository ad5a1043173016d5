#include "core/views/view_table.hpp"

#include "core/views/banks/banks_view.hpp"
#include "core/views/compare/compare_view.hpp"
#include "core/views/trace/trace_view.hpp"
#include "core/views/value/value_view.hpp"
#include "core/views/way/way_view.hpp"

#include <algorithm>
#include <array>

namespace warplens {

std::span<const ViewType* const> viewTypes() {
    static constexpr std::array table{
        &valueView,   //
        &banksView,   //
        &wayView,     //
        &compareView, //
        &traceView,   //
    };
    return table;
}

const ViewType& viewNamed(std::string_view name) {
    std::vector<std::string_view> names(viewTypes().size());
    std::ranges::transform(viewTypes(), names.begin(), &ViewType::name);
    return *viewTypes()[indexOfName(name, names, "a view")];
}

} // namespace warplens
