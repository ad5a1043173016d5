#include "core/kernel/trace/trace_plan.hpp"

#include <algorithm>
#include <filesystem>

namespace warplens {

ProjectFiles projectOf(const TracePlan& plan, ReadText readText) {
    return {plan.headers, plan.includeFolders, plan.access, std::move(readText)};
}

void addUsedFiles(TracePlan& plan, const ProjectFiles& files, std::string_view source) {
    plan.headers.merge(files.usedBeside());
    plan.included = std::make_shared<const IncludedHeaders>(files.portable(source));
}

void setTypedFolders(TracePlan& plan, std::vector<std::string> folders) {
    for (const std::string& folder : folders) {
        if (std::ranges::count(plan.includeFolders, folder) == 0) {
            plan.access.allowedFolders.push_back(std::filesystem::absolute(folder));
        }
    }
    plan.includeFolders = std::move(folders);
}

} // namespace warplens
