#pragma once

#include "core/base/diagnostic.hpp"
#include "core/base/json.hpp"
#include "core/hardware/architecture.hpp"

#include <fmt/core.h>

#include <limits>
#include <memory>
#include <unordered_set>

namespace warplens {

inline constexpr std::int64_t anyCount = std::numeric_limits<std::int32_t>::max();

/// A value of a document, which knows its place there for error messages.
class Member {
public:
    Member(const Json& json, std::string path) : Member(json, std::move(path), std::make_shared<Known>()) {}

    [[nodiscard]] std::optional<Member> find(const std::string& key) const {
        require(m_json->is_object(), "an object");
        const auto found = m_json->find(key);
        if (found == m_json->end()) {
            return std::nullopt;
        }
        m_known->insert(&*found);
        return found->is_null() ? std::nullopt : std::optional(Member(*found, pathOf(key), m_known));
    }

    /// The members of this object that nobody has asked for, and those of the objects in it. Lists are left out.
    [[nodiscard]] Json unknownMembers() const {
        Json unknown = Json::object();
        for (const auto& [key, value] : m_json->get_ref<const Json::object_t&>()) {
            if (!m_known->contains(&value)) {
                unknown[key] = value;
            } else if (value.is_object()) {
                if (Json inner = Member(value, {}, m_known).unknownMembers(); !inner.empty()) {
                    unknown[key] = std::move(inner);
                }
            }
        }
        return unknown;
    }

    [[nodiscard]] Member operator[](const std::string& key) const {
        if (const std::optional<Member> found = find(key)) {
            return *found;
        }
        throw InputError(fmt::format("the document has no \"{}\"", pathOf(key)));
    }

    [[nodiscard]] std::string text() const {
        require(m_json->is_string(), "a string");
        return m_json->get<std::string>();
    }

    [[nodiscard]] std::string textOr(const std::string& key, std::string_view fallback = {}) const {
        const std::optional<Member> found = find(key);
        return found ? found->text() : std::string(fallback);
    }

    [[nodiscard]] bool flag() const {
        require(m_json->is_boolean(), "true or false");
        return m_json->get<bool>();
    }

    [[nodiscard]] double number(double lowest, double highest) const {
        require(m_json->is_number() && m_json->get<double>() >= lowest && m_json->get<double>() <= highest,
                fmt::format("a number from {:g} to {:g}", lowest, highest));
        return m_json->get<double>();
    }

    [[nodiscard]] std::int64_t count(std::int64_t highest = anyCount) const {
        require(m_json->is_number_unsigned() && m_json->get<std::uint64_t>() <= static_cast<std::uint64_t>(highest),
                fmt::format("a whole number from 0 to {}", highest));
        return m_json->get<std::int64_t>();
    }

    [[nodiscard]] std::vector<Member> itemsOf(const std::string& key) const {
        std::vector<Member> items;
        if (const std::optional<Member> list = find(key)) {
            list->require(list->m_json->is_array(), "a list");
            for (const Json& item : *list->m_json) {
                items.push_back({item, fmt::format("{}[{}]", list->m_path, items.size()), m_known});
            }
        }
        return items;
    }

    [[nodiscard]] std::vector<std::string> textsOf(const std::string& key) const {
        std::vector<std::string> texts;
        for (const Member& item : itemsOf(key)) {
            texts.push_back(item.text());
        }
        return texts;
    }

    /// A text such as "90a", or a number such as 90.
    [[nodiscard]] Architecture architectureOr(const std::string& key, Architecture fallback) const {
        const std::optional<Member> found = find(key);
        if (!found) {
            return fallback;
        }
        return parseArchitecture(found->m_json->is_string() ? found->text() : std::to_string(found->count()));
    }

    [[nodiscard]] std::int64_t countOr(const std::string& key, std::int64_t fallback,
                                       std::int64_t highest = anyCount) const {
        const std::optional<Member> found = find(key);
        return found ? found->count(highest) : fallback;
    }

private:
    using Known = std::unordered_set<const Json*>;

    Member(const Json& json, std::string path, std::shared_ptr<Known> known)
        : m_json(&json), m_path(std::move(path)), m_known(std::move(known)) {}

    [[nodiscard]] std::string pathOf(const std::string& key) const { return m_path.empty() ? key : m_path + '.' + key; }

    void require(bool holds, std::string_view what) const {
        if (!holds) {
            throw InputError(fmt::format("the document's \"{}\" must be {}", m_path, what));
        }
    }

    const Json* m_json;
    std::string m_path;
    std::shared_ptr<Known> m_known; ///< The values that were asked for, in all of the document.
};

} // namespace warplens
