#include "core/base/cancellation.hpp"

#include <utility>

namespace warplens {
namespace {

thread_local std::stop_token watched;

} // namespace

CancellationScope::CancellationScope(std::stop_token token) : m_outer(std::exchange(watched, std::move(token))) {}

CancellationScope::~CancellationScope() {
    watched = std::move(m_outer);
}

std::stop_token watchedToken() {
    return watched;
}

void throwIfCancelled() {
    if (watched.stop_requested()) {
        throw Cancelled();
    }
}

} // namespace warplens
