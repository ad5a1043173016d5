#include "core/views/transfers/transfer_output.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/banks/layout_source.hpp"
#include "core/views/banks/triton_choices.hpp"
#include "core/views/compare/compare_view.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

std::string waysText(int ways) {
    return ways > 1 ? fmt::format("{}-way conflict", ways) : "no conflict";
}

/// A swizzle in as few words as fit beside a line.
std::string briefOf(const linear::Encoding& swizzle) {
    if (swizzle.kind == linear::Encoding::Kind::NvmmaShared) {
        return fmt::format("{} bytes", swizzle.number("swizzlingByteWidth"));
    }
    return fmt::format("({}, {}, {})", swizzle.number("vec"), swizzle.number("perPhase"), swizzle.number("maxPhase"));
}

std::string verdictOf(const TransferCost& cost) {
    if (cost.movement) {
        return std::array{"same thread", "shuffle", "shared memory"}[static_cast<std::size_t>(*cost.movement)];
    }
    return cost.instruction.empty() ? "not counted" : waysText(cost.cost.ways);
}

std::string detailOf(const TransferCost& cost) {
    if (cost.movement) {
        return explanationOf(*cost.movement);
    }
    if (cost.instruction.empty()) {
        return capitalised(describe(cost.whyNot, asFields)) + '.';
    }
    const std::string text = fmt::format("{} × {}: {}.", cost.cost.instructions, cost.instruction,
                                         costText(cost.cost.wavefronts, "wavefront"));
    return cost.fix ? fmt::format("{}\nIt would have {}{} with {}", text, cost.waysWithFix > 1 ? "a " : "",
                                  waysText(cost.waysWithFix), toString(*cost.fix))
                    : text;
}

} // namespace

std::vector<Remark> remarksOn(const std::shared_ptr<const Outline>& outline, std::span<const TransferCost> costs) {
    std::vector<Remark> remarks;
    for (std::size_t i = 0; i < costs.size(); ++i) {
        const TransferCost& cost = costs[i];
        const Transfer* const transfer = &outline->transfers[i];
        Remark& remark = remarks.emplace_back(Remark{transfer->line, verdictOf(cost), detailOf(cost),
                                                     cost.movement == Movement::SharedMemory || cost.cost.ways > 1});
        if (cost.movement) {
            remark.view = compareView.name;
            remark.choose = [outline, transfer](ViewOptions& options) {
                options.set(CompareOptions{transfer->from.name, transfer->to.name});
            };
        } else if (!cost.instruction.empty()) {
            remark.text = cost.fix ? fmt::format("{}-way; try {}", cost.cost.ways, briefOf(*cost.fix)) : remark.text;
            remark.view = banksView.name;
            remark.choose = [outline, transfer, seeksFixes = cost.cost.ways > 1](ViewOptions& options) {
                BanksOptions banks = optionsFor(*transfer, *outline);
                banks.seeksFixes = seeksFixes;
                options.set(std::move(banks));
            };
        }
    }
    return remarks;
}

std::string textOf(const Outline& outline, std::span<const TransferCost> costs) {
    std::string text;
    for (std::size_t i = 0; i < costs.size(); ++i) {
        const Transfer& transfer = outline.transfers[i];
        text += printable(fmt::format("line {}: {} {} → {}: {}", transfer.line, transfer.operation, transfer.from.name,
                                      transfer.to.name, verdictOf(costs[i]))) +
                '\n';
        const std::string detail = costs[i].movement ? "" : detailOf(costs[i]);
        for (const std::string_view line : split(detail, "\n")) {
            text += "  " + printable(line) + '\n';
        }
    }
    return text.empty() ? "The module converts no layout, and moves no tensor between registers and shared memory.\n"
                        : text;
}

std::string jsonOf(const Outline& outline, std::span<const TransferCost> costs) {
    Json list = Json::array();
    for (std::size_t i = 0; i < costs.size(); ++i) {
        const Transfer& transfer = outline.transfers[i];
        const TransferCost& cost = costs[i];
        Json json{{"line", transfer.line},
                  {"op", transfer.operation},
                  {"from", transfer.from.name},
                  {"to", transfer.to.name}};
        if (cost.movement) {
            json["verdict"] = movementNames[*cost.movement];
        } else if (cost.instruction.empty()) {
            json["not_counted"] = describe(cost.whyNot);
        } else {
            json.update({{"instruction", cost.instruction},
                         {"instructions", cost.cost.instructions},
                         {"ways", cost.cost.ways},
                         {"wavefronts", cost.cost.wavefronts.actual},
                         {"ideal", cost.cost.wavefronts.ideal}});
        }
        if (cost.fix) {
            json["fix"] = {{"ttgir", toString(*cost.fix)}, {"gluon", toGluon(*cost.fix)}, {"ways", cost.waysWithFix}};
        }
        list.push_back(std::move(json));
    }
    return dumped(list) + '\n';
}

} // namespace warplens
