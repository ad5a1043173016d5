#pragma once

#include "core/base/resources.hpp"
#include "core/cute/atoms/element_type.hpp"
#include "core/cute/layout/layout.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

using Fields = std::map<std::string, std::string, std::less<>>;

/// One atom as the catalogue's files describe it: layers of text fields, the later hiding the earlier.
/// A field may quote others in braces; `docs/catalogue.md` has the format.
class Record {
public:
    /// Returns this record with one more layer on top.
    [[nodiscard]] Record with(std::shared_ptr<const Fields> layer) const;

    [[nodiscard]] bool has(std::string_view field) const { return find(field) != nullptr; }

    /// Returns the field with the fields that it quotes filled in, or an empty string if there is no such field.
    [[nodiscard]] std::string text(std::string_view field) const;
    [[nodiscard]] std::int64_t number(std::string_view field) const;
    [[nodiscard]] ElementType type(std::string_view field) const;
    /// Returns the field as a layout of static integers.
    [[nodiscard]] Layout layout(std::string_view field) const;

private:
    [[nodiscard]] const std::string* find(std::string_view field) const;
    [[nodiscard]] std::string quotation(std::string_view inside) const;
    /// Returns a quotation that names no field, but a number or something to work out from fields.
    [[nodiscard]] std::string derived(std::string_view inside) const;
    void appendFilled(std::string& text, std::string_view pattern) const;

    struct Link {
        std::shared_ptr<const Fields> fields;
        std::shared_ptr<const Link> below;
        std::uint64_t filter = 0; ///< A Bloom filter of the names, which spares most layers a search.
    };
    std::shared_ptr<const Link> m_top;
};

/// Returns the numbers of a list such as "8 16 32..256/16", where a range is first..last/step.
[[nodiscard]] std::vector<std::int64_t> numbersIn(std::string_view list);

/// Expands the families in `files` to one record per atom. Throws std::logic_error for a malformed file, since the
/// files are ours.
[[nodiscard]] std::vector<Record> expandFamilies(std::span<const Resource> files);

} // namespace warplens
