#include "core/lang/ttgir/operation.hpp"

#include "core/base/words.hpp"

namespace warplens::ttgir {

ResultType resultTypeOf(const Operation& operation, std::size_t result, std::size_t results) {
    using enum ResultType::Rule;
    const std::string_view name = unqualified(operation.name);
    const std::vector<Span>& before = operation.typesBefore;
    const std::vector<Span>& after = operation.typesAfter;
    const bool givesToken =
        name.starts_with("async_") || name.starts_with("tc_gen5_") || isAmong(name, "tmem_store buffer_load_to_local");
    if (givesToken || (!operation.hasArrow && before.empty())) {
        return {};
    }
    if (operation.hasArrow) {
        // Both halves of a split have the one type that is written. Any other result without a type is a token.
        const std::size_t place = name == "split" ? 0 : result;
        return place < after.size() ? ResultType{Same, after[place]} : ResultType();
    }
    if (operation.name == "tt.load" || isAmong(name, "cmpi cmpf")) {
        return {name == "load" ? Loaded : Mask, before.front()};
    }
    if (isAmong(name, "select make_tensor_descriptor make_tensor_ptr")) {
        return {Same, before.back()};
    }
    if (name == "warp_group_dot_wait" && results == before.size()) {
        return {Same, before[result]};
    }
    const bool isElementwise =
        (operation.name.starts_with("arith.") || operation.name.starts_with("math.")) && !name.ends_with("_extended");
    const bool isOfFirst = isAmong(name, "make_range addptr advance clampf precise_sqrt precise_divf mulhiui poison "
                                         "buffer_load buffer_atomic_rmw buffer_atomic_cas");
    return {(isElementwise || isOfFirst) && results == 1 ? Same : Unknown, before.front()};
}

} // namespace warplens::ttgir
