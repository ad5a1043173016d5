// warplens-probe: runs the jobs on its standard input on a GPU. It is a program of its own so that a fault or a hang
// cannot take the window down, and so that it can run on another machine.

#include "gpu/protocol/wire.hpp"
#include "gpu/worker/runner.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <thread>

namespace warplens {
namespace {

class StandardStreams final : public Channel {
public:
    void write(std::span<const char> bytes) override {
        while (!bytes.empty()) {
            bytes = bytes.subspan(retried([&] { return ::write(STDOUT_FILENO, bytes.data(), bytes.size()); }));
        }
    }

    std::size_t read(std::span<char> into) override {
        return retried([&] { return ::read(STDIN_FILENO, into.data(), into.size()); });
    }

private:
    template <class Call>
    static std::size_t retried(const Call& call) {
        while (true) {
            if (const ssize_t count = call(); count >= 0) {
                return static_cast<std::size_t>(count);
            }
            if (errno != EINTR) {
                throw std::system_error(errno, std::generic_category(), "talking to warplens");
            }
        }
    }
};

/// Signals do not come through ssh. Without this, a worker whose kernel hangs would outlive its connection.
void exitOnceNobodyListens() {
    pollfd output{.fd = STDOUT_FILENO};
    while (poll(&output, 1, -1) < 0 && errno == EINTR) {
    }
    std::_Exit(3);
}

void serve() {
    constexpr int pipeBytes = 1 << 20;
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, pipeBytes); // Large results then take fewer turns. It may not be a pipe.
    StandardStreams streams;
    Wire wire(streams);
    wire.announce();
    std::thread(exitOnceNobodyListens).detach();
    Runner runner;
    wire.send(runner.greeting());
    while (const std::optional<Job> job = wire.receiveJob()) {
        wire.send(runner.run(*job));
    }
}

} // namespace
} // namespace warplens

int main(int argc, char** /*argv*/) {
    if (argc > 1) {
        std::fputs("warplens-probe takes no arguments. warplens starts it; see `warplens verify --help`.\n", stderr);
        return 2;
    }
    try {
        warplens::serve();
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "warplens-probe: %s\n", error.what());
        return 3;
    }
}
