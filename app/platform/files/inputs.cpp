#include "app/platform/files/inputs.hpp"

#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>

namespace warplens {
namespace {

struct Inputs {
    std::mutex mutex;
    std::set<std::string> paths;
};

Inputs& inputs() {
    static Inputs all;
    return all;
}

} // namespace

void noteInput(const std::string& path) {
    const std::scoped_lock lock(inputs().mutex);
    inputs().paths.insert(path);
}

void requireNotAnInput(const std::string& output) {
    const std::scoped_lock lock(inputs().mutex);
    if (std::ranges::any_of(inputs().paths, [&](const std::string& input) { return isSameFile(output, input); })) {
        throw InputError(fmt::format("writing '{}' would make this command replace its own input", output),
                         "give the result another name");
    }
}

bool isSameFile(const std::string& one, const std::string& other) {
    std::error_code error;
    return std::filesystem::is_regular_file(one, error) && std::filesystem::equivalent(one, other, error);
}

} // namespace warplens
