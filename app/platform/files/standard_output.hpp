#pragma once

#include <cstdio>
#include <ostream>
#include <streambuf>
#include <string_view>

namespace warplens {

/// While it lives, what goes to a standard stream cannot steer a terminal. Names, comments, paths and what a kernel
/// prints are users' text, so each control character but tab and line feed is written as `\u001b` is. In JSON that
/// means the same.
///
/// A write to standard output that fails throws an InputError with the cause, as for a full disk or a closed pipe. End
/// that one before printing the error: writing to `std::cerr` flushes `std::cout`.
class TextStream final : private std::streambuf {
public:
    /// `std::cout` with `stdout`, or `std::cerr` with `stderr`.
    TextStream(std::ostream& stream, std::FILE* file);
    TextStream(const TextStream&) = delete;
    TextStream& operator=(const TextStream&) = delete;
    ~TextStream() override;

private:
    int_type overflow(int_type character) override;
    std::streamsize xsputn(const char* bytes, std::streamsize count) override;
    int sync() override;
    /// Takes a byte that is no printable ASCII, or follows one that began a character.
    void take(char byte);
    void write(std::string_view bytes) const;

    std::ostream& m_stream;
    std::FILE* m_file;
    std::streambuf* m_original;
    std::string m_begun; ///< The first bytes of a character.
};

/// Writes a file's contents to standard output as they are. Throws InputError.
void printBytes(std::string_view bytes);

/// Replaces the last such line on the terminal that standard error is. An empty one clears it.
void showProgress(std::string_view line);

/// A closed pipe and a limit on a file's size then fail the write, and do not end the program. Children are unaffected.
void surviveFailedWrites();

} // namespace warplens
