#include "core/lang/eval/builtins/epilogue_helpers.hpp"

#include "core/base/words.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// Applies the DSL's functions on behalf of one call of a helper.
class Helper {
public:
    Helper(Interpreter& interpreter, const CallSite& site) : m_interpreter(interpreter), m_site(site) {}

    [[nodiscard]] const Term& argument(std::string_view keyword, std::size_t position) const {
        return requiredArgument(m_site, keyword, position);
    }

    [[nodiscard]] Term attribute(std::string_view name, const std::optional<Term>& otherwise = {}) const {
        const Term& kernel = argument("gemm_kernel", 0);
        Binding* const member = kernel.scope() != nullptr ? kernel.scope()->member(name) : nullptr;
        if (member != nullptr) {
            return m_interpreter.force(*member);
        }
        return failureAmong({&kernel, 1})
            .value_or(otherwise.value_or(Failure{{fmt::format("the kernel has no '{}'", name), {}, m_site.span}}));
    }

    [[nodiscard]] Term call(std::string_view function, std::initializer_list<Term> arguments) const {
        CallSite site = siteFor(function, arguments);
        return m_interpreter.library().call(site).value_or(Term::none());
    }

    /// Keeps the first `count` modes of a tensor, and takes position 0 in the others.
    [[nodiscard]] Term firstModes(const Term& tensor, std::size_t count) const {
        if (tensor.get<Tensor>() == nullptr) {
            return tensor;
        }
        std::vector<Term> coordinate(count, Term::none());
        coordinate.resize(tensor.get<Tensor>()->layout.layout.rank(), Integer());
        return call("slice_", {tensor, Term::ofItems(std::move(coordinate))});
    }

private:
    [[nodiscard]] CallSite siteFor(std::string_view function, std::initializer_list<Term> arguments) const {
        CallSite site{.name = function,
                      .nameSpan = m_site.nameSpan,
                      .span = m_site.span,
                      .language = Language::Python,
                      .isCalled = true};
        for (const Term& term : arguments) {
            site.arguments.add(term, m_site.span);
        }
        return site;
    }

    Interpreter& m_interpreter;
    const CallSite& m_site;
};

/// Returns the copy from tensor memory, the thread's part of the accumulator, and registers for one tile of that.
Term tensorMemoryCopy(const Helper& helper) {
    const Term& tile = helper.argument("epi_tile", 4);
    const Term sumType = helper.attribute("acc_dtype");
    const Term load = helper.call("get_tmem_load_op",
                                  {helper.attribute("cta_tile_shape_mnk"), helper.attribute("c_layout"),
                                   helper.attribute("c_dtype"), sumType, tile, helper.argument("use_2cta_instrs", 5),
                                   helper.attribute("tmem_warp_shape_mn", Term::none())});
    const Term sums = helper.call("flat_divide", {helper.argument("tAcc", 2), tile});
    const Term copy = helper.call("make_tmem_copy", {load, helper.firstModes(sums, 2)});
    const Term thread = helper.call("get_slice", {copy, helper.argument("tidx", 1)});
    const Term results =
        helper.call("partition_D", {thread, helper.call("flat_divide", {helper.argument("tCgC", 3), tile})});
    return Term::ofItems(
        {copy, helper.call("partition_S", {thread, sums}),
         helper.call("make_rmem_tensor", {helper.call("shape", {helper.firstModes(results, 3)}), sumType})});
}

/// Returns the copy to shared memory, the registers as that copy reads them, and the thread's part of the buffer.
Term sharedMemoryCopy(const Helper& helper) {
    const Term& load = helper.argument("tiled_copy_t2r", 1);
    const Term store = helper.call("get_smem_store_op", {helper.attribute("c_layout"), helper.attribute("c_dtype"),
                                                         helper.attribute("acc_dtype"), load});
    const Term copy = helper.call("make_tiled_copy_D", {store, load});
    const Term thread = helper.call("get_slice", {copy, helper.argument("tidx", 3)});
    return Term::ofItems({copy, helper.call("retile", {copy, helper.argument("tTR_rC", 2)}),
                          helper.call("partition_D", {thread, helper.argument("sC", 4)})});
}

} // namespace

std::optional<Term> epilogueHelper(Interpreter& interpreter, const CallSite& site) {
    if (site.language != Language::Python || !site.isCalled ||
        !isAmong(site.name, "epilogue_tmem_copy_and_partition epilogue_smem_copy_and_partition") ||
        !holds(site.path, "sm100")) {
        return std::nullopt;
    }
    const Helper helper(interpreter, site);
    return attempt(site.span,
                   [&] { return holds(site.name, "tmem") ? tensorMemoryCopy(helper) : sharedMemoryCopy(helper); });
}

} // namespace warplens
