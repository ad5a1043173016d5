#include "app/platform/files/standard_output.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/display.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <utility>

namespace warplens {
namespace {

void require(bool wasWritten) {
    if (!wasWritten) {
        throw InputError("cannot write to standard output: " + std::generic_category().message(errno));
    }
}

bool isPlain(char byte) {
    return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t';
}

} // namespace

TextStream::TextStream(std::ostream& stream, std::FILE* file)
    : m_stream(stream), m_file(file), m_original(stream.rdbuf(this)) {
    stream.exceptions(std::ios::badbit);
}

TextStream::~TextStream() {
    m_stream.exceptions(std::ios::goodbit);
    m_stream.rdbuf(m_original);
}

TextStream::int_type TextStream::overflow(int_type character) {
    const char byte = traits_type::to_char_type(character);
    xsputn(&byte, character == traits_type::eof() ? 0 : 1);
    return traits_type::not_eof(character);
}

std::streamsize TextStream::xsputn(const char* bytes, std::streamsize count) {
    for (std::string_view rest(bytes, count); !rest.empty();) {
        const std::size_t plain = m_begun.empty() ? std::ranges::find_if_not(rest, isPlain) - rest.begin() : 0;
        plain > 0 ? write(rest.substr(0, plain)) : take(rest.front());
        rest.remove_prefix(std::max<std::size_t>(plain, 1));
    }
    return count;
}

void TextStream::take(char byte) {
    constexpr std::size_t maxCharacterBytes = 4;
    if (!m_begun.empty() && (!isContinuationByte(byte) || m_begun.size() == maxCharacterBytes)) {
        m_begun.clear();
        write("\uFFFD");
    }
    m_begun += byte;
    if (const std::optional<Character> whole = firstCharacter(m_begun)) {
        write(isControl(whole->code) && !isPlain(byte) ? fmt::format("\\u{:04x}", static_cast<unsigned>(whole->code))
                                                       : m_begun);
        m_begun.clear();
    }
}

void TextStream::write(std::string_view bytes) const {
    require(std::fwrite(bytes.data(), 1, bytes.size(), m_file) == bytes.size() || m_file != stdout);
}

int TextStream::sync() {
    require(std::fflush(m_file) == 0 || m_file != stdout);
    return 0;
}

void printBytes(std::string_view bytes) {
    require(std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size());
}

void showProgress(std::string_view line) {
    std::fputs(fmt::format("\033[K{}\r", line).c_str(), stderr);
}

void surviveFailedWrites() {
    for (const int signal : {SIGPIPE, SIGXFSZ}) {
        std::signal(signal, [](int) {}); // SIG_IGN would outlive an exec.
    }
    // A closed stream's number would go to whatever is opened next. This holds it, and fails each use as before.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

} // namespace warplens
