#include "core/document/embedding.hpp"

#include "core/base/text.hpp"
#include "core/views/trace/trace_view.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

void keepWhatIsNeeded(Recipe& recipe) {
    TracePlan& plan = recipe.plan;
    if (plan.included) {
        plan.headers = plan.included->headers;
        plan.includeFolders = plan.included->includeFolders;
    } else if (!isTrace(recipe)) {
        plan.headers.clear();
        plan.includeFolders.clear();
    }
}

std::string lengthOf(std::string_view text) {
    return counted(text.empty() ? 0 : lineAt(text, text.size() - 1), "line");
}

void addInventory(std::vector<std::string>& lines, const Recipe& recipe, std::string_view whose) {
    lines.push_back(fmt::format("{} source, comments too ({})", whose, lengthOf(recipe.source)));
    for (const auto& [name, text] : recipe.plan.headers) {
        lines.push_back(fmt::format("{} header {} ({})", whose, name, lengthOf(text)));
    }
    for (const std::string& folder : recipe.plan.includeFolders) {
        if (folder.starts_with('/')) {
            lines.push_back(fmt::format("the path of {} include folder {}", whose, folder));
        }
    }
    if (!recipe.options.definitions.empty()) {
        lines.push_back(fmt::format("{} definitions {}", whose, join(recipe.options.definitions, " ")));
    }
    if (!recipe.options.macros.empty()) {
        lines.push_back(fmt::format("{} build's macros {}", whose, join(recipe.options.macros, " ")));
    }
    if (!recipe.plan.launches.empty()) {
        lines.push_back(fmt::format("{} {} arguments", whose,
                                    recipe.plan.launches.size() > 1 ? "launches and their" : "launch and its"));
    }
}

bool hasUnknownMembers(const TracePlan& plan) {
    return !plan.unknownOfHeaders.empty() ||
           std::ranges::any_of(plan.launches, [](const LaunchText& launch) { return !launch.unknownMembers.empty(); });
}

} // namespace

Document forEmbedding(Document document) {
    keepWhatIsNeeded(document.recipe);
    if (document.pinned) {
        keepWhatIsNeeded(*document.pinned);
    }
    return document;
}

std::vector<std::string> inventoryOf(const Document& document) {
    std::vector<std::string> lines;
    addInventory(lines, document.recipe, "the");
    if (document.pinned) {
        addInventory(lines, *document.pinned, "the compared figure's");
    }
    if (!document.unknownMembers.empty() || hasUnknownMembers(document.recipe.plan) ||
        (document.pinned && hasUnknownMembers(document.pinned->plan))) {
        lines.emplace_back("the members that another program added to the document");
    }
    return lines;
}

} // namespace warplens
