#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/platform/process/code_tools.hpp"

#include <iostream>

namespace warplens {

ExitCode runCode(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Stage stage = stageNames.parse(arguments.stage);
    const Code code = codeOf(invocation.recipe(), {arguments.architecture, arguments.isOfProbe, stage},
                             installedCodeTools(), invocation.catalogue);
    for (const std::string& note : code.notes) {
        std::cerr << "note: " << note << '\n';
    }
    const Listing& listing = code[stage];
    if (listing.lacksTool) {
        throw ToolError(listing.whyNot);
    }
    if (!listing.whyNot.empty()) {
        throw InputError(listing.whyNot);
    }
    std::cout << listing.text;
    return ExitCode::Done;
}

} // namespace warplens
