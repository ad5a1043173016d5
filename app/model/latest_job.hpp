#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>

class QThreadPool;

namespace warplens {

/// Runs work off the UI thread, for an owner that wants only the answer to its latest question. Starting a job cancels
/// the one before, whose replies are dropped if they still come. So does destroying this object.
class LatestJob {
    struct State;

public:
    /// What a job can do from its own thread.
    class Context {
    public:
        /// Tells of a cancellation. The core's loops already watch for that, and throw Cancelled to end the job.
        [[nodiscard]] std::stop_token cancellation() const;
        /// Has `work` run on the UI thread, unless the job has been cancelled by then.
        void reply(std::function<void()> work) const;

    private:
        friend LatestJob;
        explicit Context(std::shared_ptr<State> state) : m_state(std::move(state)) {}

        std::shared_ptr<State> m_state;
    };

    LatestJob() = default;
    LatestJob(const LatestJob&) = delete;
    LatestJob& operator=(const LatestJob&) = delete;
    ~LatestJob() { cancel(); }

    /// `work` may throw only Cancelled.
    void start(QThreadPool& threads, std::function<void(const Context&)> work);
    void cancel();
    /// Waits at most so long for the job to end. If it does, this runs its replies at once and returns true.
    bool finishWithin(std::chrono::milliseconds patience);

private:
    std::shared_ptr<State> m_state;
};

} // namespace warplens
