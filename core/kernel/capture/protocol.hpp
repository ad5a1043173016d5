#pragma once

// What the stand-in for the CUDA runtime says to warplens over a socket. resources/capture/runtime.cu has the other
// end, and the same numbers. Each request gets one reply.

#include <array>
#include <cstdint>

namespace warplens::trace {

enum class CaptureCall : std::uint8_t {
    Refuse,    ///< The data is the name of an entry point that is not modelled.
    Module,    ///< The data is a fat binary. The reply's number is that of the module.
    Variable,  ///< (module), with its name as data. The reply's numbers are its address and size.
    Kernel,    ///< (module), with its name as data. The reply has static shared bytes and maximal threads, and as data
               ///< each parameter's size.
    Allocate,  ///< (bytes). The reply's number is the address, or 0.
    Free,      ///< (address)
    Write,     ///< (address), with the bytes as data
    Read,      ///< (address, bytes)
    Fill,      ///< (address, bytes, value)
    EncodeMap, ///< (type, rank, address, swizzle, fills with NaN), and as data five each of sizes, strides, box sizes
               ///< and element strides
    Launch,    ///< (module, grid, block, cluster or zeros, shared bytes, length of the name), with the name and the
               ///< parameters as data
};

/// The head of a request or of a reply, which that many bytes of data follow.
struct CaptureHeader {
    std::uint64_t code = 0; ///< A CaptureCall, or in a reply 0 for success and 1 for failure.
    std::array<std::uint64_t, 12> numbers{};
    std::uint64_t dataBytes = 0;
};

/// The variable of the environment that tells the program its socket.
inline constexpr const char* captureSocketVariable = "WARPLENS_CAPTURE_SOCKET";

} // namespace warplens::trace
