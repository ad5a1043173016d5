#include "core/views/common/catalogue_json.hpp"

#include "core/base/json.hpp"

namespace warplens {

std::string catalogueJson(std::span<const CatalogueEntry* const> entries) {
    Json list = Json::array();
    for (const CatalogueEntry* entry : entries) {
        list.push_back(
            {{"name", entry->name}, {"kind", toString(entry->kind)}, {"ptx", entry->ptx}, {"group", entry->group}});
    }
    return dumped(list);
}

} // namespace warplens
