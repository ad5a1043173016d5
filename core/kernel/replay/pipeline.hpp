#pragma once

#include "core/kernel/trace/pipeline_event.hpp"

namespace warplens::trace {

/// A block's asynchronous work, laid out in rows and columns. The columns give order and not time: each span stands as
/// far left as what it waits for allows.
struct Pipeline {
    struct Span {
        PipelineEvent event;
        std::int64_t row = 0;
        std::int64_t first = 0; ///< Its first column.
        std::int64_t last = 0;
        bool isOfEngine = false; ///< True for the work that the event has started, which lasts until it is waited for.
        bool isAwaited = false;
        std::optional<std::int64_t> stage;
        std::vector<std::size_t> causes; ///< For a wait, the spans that end it.
    };

    /// The warps that do the same, or an engine. An engine has as many rows as it has work under way at once.
    struct Role {
        std::string name;
        std::int64_t firstRow = 0;
        std::int64_t rows = 1;
        NumberSet warps;
    };

    std::vector<Role> roles;
    std::vector<Span> spans;
};

[[nodiscard]] Pipeline pipelineOf(std::span<const PipelineEvent> events);

} // namespace warplens::trace
