#include "core/views/compare/output.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

namespace warplens {

std::string textOf(const OperandHandover& handover, std::optional<std::int32_t> thread) {
    constexpr std::size_t maxListed = 256;
    std::string text = fmt::format("{}\nFrom {} to {}, over {}×{}. {}\n{}\n", movementNames[handover.verdict()],
                                   printable(handover.fromName), printable(handover.toName), handover.to.extent.rows,
                                   handover.to.extent.cols, printable(explanationOf(handover)), countsText(handover));
    const std::vector<Move> moves = handover.moves(thread);
    if (!moves.empty()) {
        text += thread ? fmt::format("\nThe registers of T{}\n", *thread) : "\nEach thread's registers\n";
    }
    for (const Move& move : std::span(moves).first(std::min(moves.size(), maxListed))) {
        text += fmt::format("  {:>9} ← {}{}\n", valueName(handover.to, move.value),
                            sourceText(handover, move, thread.has_value()),
                            move.movement == Movement::SameThread ? "" : ", by " + meansOf(move.movement));
    }
    return moves.size() > maxListed ? text + fmt::format("  and {} more; --json lists them\n", moves.size() - maxListed)
                                    : text;
}

std::string jsonOf(const OperandHandover& handover, std::optional<std::int32_t> thread) {
    Json json{{"verdict", movementNames[handover.verdict()]},
              {"rows", handover.to.extent.rows},
              {"cols", handover.to.extent.cols}};
    for (std::size_t movement = 0; movement < handover.counts.size(); ++movement) {
        json["counts"][std::string(movementNames.words[movement])] = handover.counts[movement];
    }
    json["map"] = Json::array();
    for (const Move& move : handover.moves(thread)) {
        Json entry{{"to", move.value}, {"from", move.values}, {"by", movementNames[move.movement]}};
        entry["to_register"] = valueName(handover.to, move.value);
        for (const std::int32_t value : move.values) {
            entry["from_registers"].push_back(valueName(handover.from, value));
        }
        if (thread) {
            entry["from_thread"] = move.threads.front();
        }
        json["map"].push_back(std::move(entry));
    }
    json["warnings"] = describeEach(handover.warnings);
    return dumped(json) + '\n';
}

} // namespace warplens
