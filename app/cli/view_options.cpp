#include "app/cli/view_options.hpp"

#include "app/cli/trace_options.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/view_table.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// The view that the flags ask for, either with `--view` or by giving its options.
std::string_view viewAskedFor(const Arguments& arguments, const Recipe& saved) {
    const BanksOptions& given = arguments.banks;
    const bool selects = !arguments.evaluation.select.empty();
    if (arguments.command == Command::Banks) {
        return banksView.name;
    }
    if (arguments.view != nullptr) {
        return arguments.view->name;
    }
    if (arguments.command == Command::Compare || arguments.compare != CompareOptions()) {
        return compareView.name;
    }
    if (isTrace(saved) || asksForTrace(arguments)) {
        return selects ? defaultView : traceView.name;
    }
    const ViewType& view = viewNamed(saved.view);
    if (given.seeksFixes || given.preview > 0 || !given.gmem.empty() || !arguments.step.empty()) {
        return view.options == &banksOptionsType && !selects ? view.name : banksView.name;
    }
    return selects ? defaultView : view.name;
}

BanksOptions overlaid(BanksOptions options, const Arguments& arguments) {
    const auto& [layouts, copies] = arguments.route;
    if (layouts.size() > 1) {
        throw InputError("banks are counted on one shared-memory layout at a time");
    }
    overlay(options.smem, layouts.empty() ? "" : layouts.front());
    overlay(options.gmem, arguments.banks.gmem);
    options.copies = copies.empty() ? options.copies : copies;
    options.preview = arguments.banks.preview > 0 ? arguments.banks.preview : options.preview;
    options.seeksFixes = options.seeksFixes || arguments.banks.seeksFixes || options.preview > 0;
    if (!arguments.step.empty()) {
        options.parseStep(arguments.step);
    }
    return options;
}

} // namespace

void overlay(std::string& saved, const std::string& given) {
    saved = given.empty() ? saved : given;
}

void overlayView(Recipe& recipe, const Arguments& arguments) {
    recipe.view = viewAskedFor(arguments, recipe);
    if (recipe.view == defaultView) {
        // Here `--smem` and `--copy` are the route of a verification.
        recipe.route = arguments.route != RouteText() ? arguments.route : recipe.route;
    } else if (isTrace(recipe)) {
        overlayPlan(recipe.plan, arguments);
    } else {
        recipe.viewOptions.set(overlaid(recipe.viewOptions.get<BanksOptions>(), arguments));
        auto operands = recipe.viewOptions.get<CompareOptions>();
        overlay(operands.from, arguments.compare.from);
        overlay(operands.to, arguments.compare.to);
        recipe.viewOptions.set(std::move(operands));
    }
}

void requireOptions(const Recipe& recipe) {
    const OptionsType* const type = viewNamed(recipe.view).options;
    if (const auto [from, to] = recipe.viewOptions.get<CompareOptions>();
        type == &compareOptionsType && (from.empty() || to.empty())) {
        throw InputError("a comparison needs --from and --to");
    }
    if (const auto banks = recipe.viewOptions.get<BanksOptions>();
        type == &banksOptionsType && (banks.copies.empty() || (banks.smem.empty() && banks.gmem.empty()))) {
        throw InputError("this needs a layout and a copy",
                         "give --smem and at least one --copy; --copy '' is the last statement");
    }
}

void requireSameSteps(const BanksOptions& asked, const BanksOptions& drawn) {
    if (asked.preview != drawn.preview) {
        throw InputError(fmt::format("there is no fix {}", asked.preview), "`warplens banks --fix` lists them");
    }
    for (const auto& [name, step] : {std::pair("copy", &BanksOptions::copy),
                                     {"warp", &BanksOptions::warp},
                                     {"instruction", &BanksOptions::instruction},
                                     {"phase", &BanksOptions::phase}}) {
        if (asked.*step != drawn.*step) {
            throw InputError(fmt::format("there is no {} {}", name, (asked.*step).value_or(0)),
                             fmt::format("they run from 0 to {}", (drawn.*step).value_or(0)));
        }
    }
}

} // namespace warplens
