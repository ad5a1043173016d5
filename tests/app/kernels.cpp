#include "tests/app/kernels.hpp"

#include "app/platform/process/toolkit.hpp"
#include "core/base/text.hpp"
#include "tests/support/catch.hpp"

namespace warplens {

void requireNvrtc() {
    if (!findNvrtc()) {
        skipTest("there is no NVRTC");
    }
}

Outcome runTrace(Texts arguments, const std::string& source) {
    requireNvrtc();
    arguments.insert(arguments.begin(), "trace");
    return runWarplens(arguments, source);
}

std::string kernelPath(const std::string& file) {
    return sourcePath("tests/data/kernels/" + file);
}

Texts listIn(const Row& row, const std::string& prefix, const std::string& suffix) {
    Texts items;
    const auto keyOf = [&] {
        return std::string(prefix).append("/").append(std::to_string(items.size())).append(suffix);
    };
    while (row.contains(keyOf())) {
        items.push_back(row.at(keyOf()));
    }
    return items;
}

Texts argumentsOf(const Row& row) {
    Texts arguments{kernelPath(row.at("file")), "--max-steps", "1000000", "--json"};
    for (const std::string range : {"grid", "block", "global", "local"}) {
        if (row.contains(range + "/0")) {
            arguments.insert(arguments.end(), {"--" + range, join(listIn(row, range), ",")});
        }
    }
    for (const auto& [key, flag] :
         {std::pair("kernel", "--kernel="), {"shared_bytes", "--shared-bytes="}, {"defines/TILE", "-DTILE="}}) {
        if (row.contains(key)) {
            arguments.push_back(flag + row.at(key));
        }
    }
    for (const std::string& argument : listIn(row, "args")) {
        arguments.insert(arguments.end(), {"--arg", argument});
    }
    return arguments;
}

std::string replaying(const std::string& file) {
    return R"(sh -c 'zcat "$0"; cat >/dev/null' ')" + sourcePath("tests/data/" + file) + "'";
}

} // namespace warplens
