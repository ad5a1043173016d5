#pragma once

#include "gpu/protocol/job.hpp"

#include <optional>
#include <span>
#include <string>

namespace warplens {

inline constexpr int protocolVersion = 2;

/// A two-way byte stream between the app and the worker.
class Channel {
public:
    Channel() = default;
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    virtual ~Channel() = default;

    /// On the app's side this must not wait for the worker, since jobs are queued before any result is read.
    virtual void write(std::span<const char> bytes) = 0;
    /// Waits for at least one byte, and returns how many were read. Returns 0 at the end of the stream.
    [[nodiscard]] virtual std::size_t read(std::span<char> into) = 0;

    /// Announces that the next reads are for a new answer from the worker, so that its timeout starts afresh.
    virtual void expectAnswer() {}
};

/// The worker's protocol, for both of its ends.
///
/// The worker begins with the line `warplens-probe protocol 2`; anything before it, such as a login banner, is
/// skipped. Each message after that is one line of JSON, followed by the raw bytes of the buffers that it announces.
/// The worker sends a Greeting, then one JobResult for each Job until its input ends.
///
/// Receiving throws GpuError if the stream is cut off or does not follow the protocol.
class Wire {
public:
    explicit Wire(Channel& channel) : m_channel(channel) {}

    /// Sends the worker's first line, which states the version of the protocol.
    void announce();
    void send(const Greeting& greeting);
    void send(const Job& job);
    void send(const JobResult& result);

    [[nodiscard]] Greeting receiveGreeting();
    /// Returns nothing once the input has ended.
    [[nodiscard]] std::optional<Job> receiveJob();
    [[nodiscard]] JobResult receiveResult();

private:
    [[nodiscard]] std::optional<std::string> readLine();
    [[nodiscard]] std::string requireLine();
    [[nodiscard]] Bytes readBytes(std::size_t count);

    Channel& m_channel;
    std::string m_unread;
};

} // namespace warplens
