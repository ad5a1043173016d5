#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

namespace warplens {

struct Outline;

/// The options of any number of views, each a struct of its own type. A recipe keeps those of the views that are not
/// shown too, so that the user finds them again.
class ViewOptions {
public:
    /// Returns the options of that type, which are its defaults unless others were set.
    template <class Options>
    [[nodiscard]] Options get() const {
        const auto found = m_entries.find(typeid(Options));
        return found != m_entries.end() ? *static_cast<const Options*>(found->second.options.get()) : Options();
    }

    template <class Options>
    void set(Options options) {
        if (options == Options()) {
            m_entries.erase(typeid(Options));
            return;
        }
        m_entries[typeid(Options)] = {
            std::make_shared<const Options>(std::move(options)), [](const void* left, const void* right) {
                return *static_cast<const Options*>(left) == *static_cast<const Options*>(right);
            }};
    }

    bool operator==(const ViewOptions&) const = default;

private:
    struct Entry {
        std::shared_ptr<const void> options;
        bool (*areEqual)(const void*, const void*) = nullptr;

        bool operator==(const Entry& other) const { return areEqual(options.get(), other.options.get()); }
    };

    std::map<std::type_index, Entry> m_entries;
};

/// Reads options from a document, or writes them into one. Each call names a member of the document's "study".
class OptionFields {
public:
    OptionFields() = default;
    OptionFields(const OptionFields&) = delete;
    OptionFields& operator=(const OptionFields&) = delete;
    virtual ~OptionFields() = default;

    virtual void field(const char* key, std::string& text) = 0;
    virtual void field(const char* key, std::vector<std::string>& texts) = 0;
    virtual void field(const char* key, bool& flag) = 0;
    virtual void field(const char* key, std::size_t& count) = 0;
    virtual void field(const char* key, std::optional<std::size_t>& count) = 0;
};

/// Describes one struct of options. Views that take the same options share this, and so their form and their flags.
struct OptionsType {
    /// Passes each member to `fields`, and keeps what that leaves in it.
    void (*exchange)(ViewOptions& options, OptionFields& fields);
    /// Puts in the likeliest of the source's names, if the user has chosen none.
    void (*guess)(ViewOptions& options, const Outline& outline);
};

} // namespace warplens
