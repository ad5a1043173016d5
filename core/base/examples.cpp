#include "core/base/examples.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"

namespace warplens {

std::vector<Example> builtInExamples() {
    std::vector<Example> examples;
    for (const auto& [path, text] : exampleResources()) {
        const std::size_t lineEnd = text.find('\n');
        const std::vector<std::string_view> words = split(path, ".");
        examples.push_back({std::string(trimmed(text.substr(2, lineEnd - 2))),
                            std::string(trimmed(text.substr(lineEnd))),
                            std::string(words.size() > 2 ? words[1] : "figure")});
    }
    return examples;
}

} // namespace warplens
