#pragma once

#include "core/kernel/compiler/compilation.hpp"

#include <QString>

#include <chrono>

namespace warplens {

/// The place of one compilation's answer: among the last few in memory, and on disk if it was slow.
class CompileCache {
public:
    /// The key covers the request, and which compilers and headers of the toolkit there are.
    CompileCache(const compiler::Request& request, const std::vector<std::string>& toolkitFiles);

    /// Only an answer for which every file that the compiler looked for is as it was, or is still not there. An entry
    /// that is stale or damaged is dropped.
    [[nodiscard]] std::optional<compiler::Answer> find() const;
    /// A failure is not kept, and neither is anything said if the disk refuses.
    void keep(const compiler::Answer& answer, std::chrono::milliseconds taken) const;

private:
    QString m_key;
};

} // namespace warplens
