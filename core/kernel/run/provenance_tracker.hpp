#pragma once

#include "core/kernel/checks/taint_tracker.hpp"
#include "core/kernel/trace/provenance.hpp"

namespace warplens::trace {

/// Fills a Provenance from the run of one block. Each tag is a SourceSet, and every read of an array starts a new one.
class ProvenanceTracker : public TaintTracker {
public:
    explicit ProvenanceTracker(Provenance& provenance) : TaintTracker(false), m_provenance(provenance) {}

    void accessed(const ArrayAccess& access) override;

private:
    [[nodiscard]] Tag joined(Tag one, Tag other) override { return m_provenance.joined(one, other); }

    Provenance& m_provenance;
};

} // namespace warplens::trace
