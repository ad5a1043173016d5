#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/views/common/catalogue_json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace warplens {

ExitCode runAtoms(const Invocation& invocation) {
    const std::string query = join(invocation.arguments.words, " ");
    std::vector<const CatalogueEntry*> found;
    std::size_t width = 0;
    for (const CatalogueEntry& entry : invocation.catalogue.entries()) {
        if (matchesQuery(entry, query)) {
            found.push_back(&entry);
            width = std::max(width, entry.name.size());
        }
    }
    if (found.empty()) {
        const Diagnostic nothing{fmt::format("no atom matches '{}'", shortened(query, 100)),
                                 didYouMean(query, invocation.catalogue.names())};
        invocation.warn({&nothing, 1});
    }
    if (invocation.arguments.json) {
        std::cout << catalogueJson(found) << '\n';
        return ExitCode::Done;
    }
    for (const CatalogueEntry* entry : found) {
        std::cout << fmt::format("{:{}}  {}\n", entry->name, width, entry->ptx);
    }
    return ExitCode::Done;
}

} // namespace warplens
