#pragma once

#include <exception>
#include <stop_token>

namespace warplens {

/// Unwinds work whose answer is no longer wanted.
class Cancelled : public std::exception {};

/// While it lives, long loops on this thread watch `token`. That spares every function of the algebra a parameter.
class CancellationScope {
public:
    explicit CancellationScope(std::stop_token token);
    CancellationScope(const CancellationScope&) = delete;
    CancellationScope& operator=(const CancellationScope&) = delete;
    ~CancellationScope();

private:
    std::stop_token m_outer;
};

void throwIfCancelled();
/// The token that this thread watches, for the threads that it starts.
[[nodiscard]] std::stop_token watchedToken();

} // namespace warplens
