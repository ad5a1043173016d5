// The stand-in for the CUDA runtime. It is compiled with each captured program, against that program's own toolkit, and
// hands memory and launches to warplens over a socket. core/kernel/capture/protocol.hpp has the other end.
//
// All work is done at once, so streams and events only keep their handles. It answers as an H100 would.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

using Word = std::uint64_t;

enum Call : Word { Refuse, Module, Variable, Kernel, Allocate, Free, Write, Read, Fill, EncodeMap, Launch };

struct Header {
    Word code;
    Word numbers[12];
    Word dataBytes;
};

struct Reply {
    Header header;
    std::string data;

    bool failed() const { return header.code != 0; }
};

struct FatBinary {
    const char* bytes;
    long number = -1;
};

struct Symbol {
    FatBinary* code;
    std::string name;
    int maxDynamicBytes = -1;
    Reply described{};
};

struct Runtime {
    std::recursive_mutex mutex;
    int socket = std::atoi(std::getenv("WARPLENS_CAPTURE_SOCKET"));
    std::map<const void*, Symbol> symbols;
    std::map<Word, std::size_t> onDevice;
    /// Managed and pinned memory, which the host has at the same address. It is sent before a launch and fetched after.
    std::map<Word, std::size_t> shared;
};

/// It is never destroyed, since the program's own destructors may free memory.
Runtime& runtime() {
    static Runtime* const instance = new Runtime;
    return *instance;
}

#define LOCKED const std::lock_guard<std::recursive_mutex> lock(runtime().mutex)

thread_local cudaError_t lastError = cudaSuccess;
thread_local std::vector<cudaLaunchConfig_t> configurations;

constexpr int multiprocessors = 132;
constexpr int maxSharedBytes = 227 * 1024;
constexpr int defaultSharedBytes = 48 * 1024;
constexpr std::size_t deviceBytes = std::size_t{80} << 30;

cudaError_t result(bool hasFailed, cudaError_t error = cudaErrorInvalidValue) {
    return hasFailed ? lastError = error : cudaSuccess;
}

template <class Byte, class Move>
void moveAll(Byte* bytes, std::size_t count, Move move) {
    for (ssize_t moved = 0; count > 0; bytes += moved, count -= moved) {
        moved = move(runtime().socket, bytes, count);
        if (moved == 0 || (moved < 0 && errno != EINTR)) {
            _exit(125);
        }
        moved = std::max<ssize_t>(moved, 0);
    }
}

Reply ask(Call call, std::initializer_list<Word> numbers, const void* data = nullptr, std::size_t bytes = 0) {
    LOCKED;
    Reply reply{{call, {}, bytes}, {}};
    std::copy(numbers.begin(), numbers.end(), reply.header.numbers);
    moveAll(reinterpret_cast<const char*>(&reply.header), sizeof(Header), write);
    moveAll(static_cast<const char*>(data), bytes, write);
    moveAll(reinterpret_cast<char*>(&reply.header), sizeof(Header), read);
    reply.data.resize(reply.header.dataBytes);
    moveAll(&reply.data[0], reply.data.size(), read);
    return reply;
}

Word wordOf(const void* pointer) {
    return reinterpret_cast<Word>(pointer);
}

bool isIn(const std::map<Word, std::size_t>& ranges, const void* pointer) {
    auto range = ranges.upper_bound(wordOf(pointer));
    return range != ranges.begin() && (--range, wordOf(pointer) - range->first < range->second);
}

Word moduleOf(const Symbol& symbol) {
    FatBinary& code = *symbol.code;
    if (code.number < 0) {
        Word size = 0;
        std::memcpy(&size, code.bytes + 8, sizeof size);
        code.number = static_cast<long>(ask(Module, {}, code.bytes, 16 + size).header.numbers[0]);
    }
    return code.number;
}

Symbol* kernelAt(const void* function) {
    const auto found = runtime().symbols.find(function);
    if (found == runtime().symbols.end()) {
        return nullptr;
    }
    Symbol& kernel = found->second;
    if (kernel.maxDynamicBytes < 0) {
        kernel.described = ask(Kernel, {moduleOf(kernel)}, kernel.name.data(), kernel.name.size());
        kernel.maxDynamicBytes = std::max(0, defaultSharedBytes - static_cast<int>(kernel.described.header.numbers[0]));
    }
    return &kernel;
}

cudaError_t allocate(void** pointer, std::size_t bytes, bool isShared) {
    LOCKED;
    *pointer = nullptr;
    if (bytes == 0) {
        return cudaSuccess;
    }
    const Reply reply = ask(Allocate, {bytes});
    void* const address = reinterpret_cast<void*>(reply.header.numbers[0]);
    if (reply.failed() || (isShared && mmap(address, bytes, PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != address)) {
        return result(true, cudaErrorMemoryAllocation);
    }
    (isShared ? runtime().shared : runtime().onDevice)[wordOf(address)] = bytes;
    *pointer = address;
    return cudaSuccess;
}

cudaError_t copy(void* to, const void* from, std::size_t bytes) {
    LOCKED;
    if (bytes == 0) {
        return cudaSuccess;
    }
    Reply fetched{};
    if (isIn(runtime().onDevice, from)) {
        fetched = ask(Read, {wordOf(from), bytes});
        from = fetched.data.data();
    }
    if (fetched.failed() || to == nullptr || from == nullptr) {
        return result(true);
    }
    if (isIn(runtime().onDevice, to)) {
        return result(ask(Write, {wordOf(to)}, from, bytes).failed());
    }
    std::memmove(to, from, bytes);
    return cudaSuccess;
}

/// The address of `bytes` bytes from `offset` on in a variable, or null.
char* inVariable(const void* symbol, std::size_t offset, std::size_t bytes, std::size_t* size = nullptr) {
    LOCKED;
    const auto found = runtime().symbols.find(symbol);
    if (found == runtime().symbols.end()) {
        return nullptr;
    }
    const Reply reply = ask(Variable, {moduleOf(found->second)}, found->second.name.data(), found->second.name.size());
    if (reply.failed() || offset + bytes > reply.header.numbers[1]) {
        return nullptr;
    }
    runtime().onDevice[reply.header.numbers[0]] = reply.header.numbers[1];
    if (size != nullptr) {
        *size = reply.header.numbers[1];
    }
    return reinterpret_cast<char*>(reply.header.numbers[0]) + offset;
}

cudaError_t launch(const void* function, dim3 grid, dim3 block, dim3 cluster, std::size_t sharedBytes, void** arguments) {
    LOCKED;
    const Symbol* const kernel = kernelAt(function);
    if (kernel == nullptr || sharedBytes > static_cast<std::size_t>(kernel->maxDynamicBytes)) {
        return result(true, kernel == nullptr ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidValue);
    }
    std::string data = kernel->name;
    for (std::size_t i = 0; i < kernel->described.data.size() / sizeof(Word); ++i) {
        Word bytes = 0;
        std::memcpy(&bytes, &kernel->described.data[i * sizeof bytes], sizeof bytes);
        data.append(static_cast<const char*>(arguments[i]), bytes);
    }
    for (const auto& range : runtime().shared) {
        ask(Write, {range.first}, reinterpret_cast<void*>(range.first), range.second);
    }
    std::fflush(nullptr); // A finding may end the program here.
    const Reply reply = ask(Launch, {moduleOf(*kernel), grid.x, grid.y, grid.z, block.x, block.y, block.z, cluster.x,
                                     cluster.y, cluster.z, sharedBytes, kernel->name.size()}, data.data(), data.size());
    std::fwrite(reply.data.data(), 1, reply.data.size(), stdout);
    for (const auto& range : runtime().shared) {
        std::memcpy(reinterpret_cast<void*>(range.first), ask(Read, {range.first, range.second}).data.data(), range.second);
    }
    return result(reply.failed(), cudaErrorInvalidConfiguration);
}

int residentBlocks(const Symbol& kernel, int threads, std::size_t dynamicBytes) {
    const std::size_t bytes = kernel.described.header.numbers[0] + dynamicBytes + 1024;
    return std::min({32, 64 / std::max(1, (threads + 31) / 32), static_cast<int>((maxSharedBytes + 1024) / bytes)});
}

struct Property {
    cudaDeviceAttr attribute;
    int value;
};

const Property properties[] = {
    {cudaDevAttrMaxThreadsPerBlock, 1024}, {cudaDevAttrMaxBlockDimX, 1024}, {cudaDevAttrMaxBlockDimY, 1024},
    {cudaDevAttrMaxBlockDimZ, 64}, {cudaDevAttrMaxGridDimX, 2147483647}, {cudaDevAttrMaxGridDimY, 65535},
    {cudaDevAttrMaxGridDimZ, 65535}, {cudaDevAttrMaxSharedMemoryPerBlock, defaultSharedBytes},
    {cudaDevAttrTotalConstantMemory, 65536}, {cudaDevAttrWarpSize, 32}, {cudaDevAttrMaxRegistersPerBlock, 65536},
    {cudaDevAttrClockRate, 1980000}, {cudaDevAttrMultiProcessorCount, multiprocessors}, {cudaDevAttrIntegrated, 0},
    {cudaDevAttrKernelExecTimeout, 0}, {cudaDevAttrCanMapHostMemory, 1}, {cudaDevAttrComputeMode, 0},
    {cudaDevAttrConcurrentKernels, 1}, {cudaDevAttrMemoryClockRate, 2619000}, {cudaDevAttrGlobalMemoryBusWidth, 5120},
    {cudaDevAttrL2CacheSize, 50 << 20}, {cudaDevAttrMaxThreadsPerMultiProcessor, 2048}, {cudaDevAttrUnifiedAddressing, 1},
    {cudaDevAttrComputeCapabilityMajor, 9}, {cudaDevAttrComputeCapabilityMinor, 0},
    {cudaDevAttrMaxSharedMemoryPerMultiprocessor, maxSharedBytes + 1024}, {cudaDevAttrMaxRegistersPerMultiprocessor, 65536},
    {cudaDevAttrManagedMemory, 1}, {cudaDevAttrConcurrentManagedAccess, 1}, {cudaDevAttrCooperativeLaunch, 1},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, maxSharedBytes}, {cudaDevAttrMaxBlocksPerMultiprocessor, 32},
    {cudaDevAttrReservedSharedMemoryPerBlock, 1024}, {cudaDevAttrMemoryPoolsSupported, 1}, {cudaDevAttrClusterLaunch, 1},
    {cudaDevAttrPageableMemoryAccess, 0},
};

struct ErrorText {
    cudaError_t error;
    const char* name;
    const char* text;
};

#define ERROR_TEXT(error, text) {error, #error, text}
const ErrorText errorTexts[] = {
    ERROR_TEXT(cudaSuccess, "no error"),
    ERROR_TEXT(cudaErrorInvalidValue, "invalid argument"),
    ERROR_TEXT(cudaErrorMemoryAllocation, "out of memory"),
    ERROR_TEXT(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    ERROR_TEXT(cudaErrorInvalidDevice, "invalid device ordinal"),
    ERROR_TEXT(cudaErrorInvalidSymbol, "invalid device symbol"),
    ERROR_TEXT(cudaErrorInvalidDeviceFunction, "invalid device function"),
    ERROR_TEXT(cudaErrorUnknown, "unknown error"),
};

const ErrorText& textOf(cudaError_t error) {
    return *std::find_if(errorTexts, std::end(errorTexts) - 1, [&](const ErrorText& one) { return one.error == error; });
}

using Moment = std::chrono::steady_clock::time_point;

} // namespace

// An entry point that has nothing to do, since all work is done by the time it is called.
#define NOTHING_TO_DO(name, ...) cudaError_t name(__VA_ARGS__) { return cudaSuccess; }

extern "C" {

/// Ends the capture. The entry points that are not defined here call it.
void warplensRefuse(const char* name) {
    std::fflush(nullptr);
    ask(Refuse, {}, name, std::strlen(name));
    _exit(125);
}

// What nvcc's own code calls

void** __cudaRegisterFatBinary(void* wrapper) {
    return reinterpret_cast<void**>(new FatBinary{static_cast<const char**>(wrapper)[1]});
}
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }

void __cudaRegisterFunction(void** code, const char* function, char*, const char* name, int, uint3*, uint3*, dim3*, dim3*, int*) {
    LOCKED;
    runtime().symbols[function] = {reinterpret_cast<FatBinary*>(code), name};
}
void __cudaRegisterVar(void** code, char* variable, char*, const char* name, int, std::size_t, int, int) {
    LOCKED;
    runtime().symbols[variable] = {reinterpret_cast<FatBinary*>(code), name};
}
void __cudaRegisterManagedVar(void** code, void** pointer, char*, const char* name, int, std::size_t, int, int) {
    LOCKED;
    runtime().symbols[pointer] = {reinterpret_cast<FatBinary*>(code), name};
    std::size_t bytes = 0;
    *pointer = inVariable(pointer, 0, 0, &bytes);
    if (mmap(*pointer, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != *pointer) {
        warplensRefuse("__cudaRegisterManagedVar");
    }
    std::memcpy(*pointer, ask(Read, {wordOf(*pointer), bytes}).data.data(), bytes);
    runtime().onDevice.erase(wordOf(*pointer));
    runtime().shared[wordOf(*pointer)] = bytes;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t sharedBytes, cudaStream_t stream) {
    configurations.push_back({grid, block, sharedBytes, stream, nullptr, 0});
    return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* sharedBytes, cudaStream_t* stream) {
    *grid = configurations.back().gridDim;
    *block = configurations.back().blockDim;
    *sharedBytes = configurations.back().dynamicSmemBytes;
    *stream = configurations.back().stream;
    configurations.pop_back();
    return cudaSuccess;
}
cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
    *kernel = function;
    return cudaSuccess;
}

// Launches

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes, cudaStream_t) {
    return launch(function, grid, block, dim3(0, 0, 0), sharedBytes, arguments);
}
cudaError_t __cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes, cudaStream_t stream) {
    return cudaLaunchKernel(function, grid, block, arguments, sharedBytes, stream);
}
cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes, cudaStream_t stream) {
    return cudaLaunchKernel(function, grid, block, arguments, sharedBytes, stream);
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
    dim3 cluster(0, 0, 0);
    for (unsigned i = 0; i < config->numAttrs; ++i) {
        if (config->attrs[i].id == cudaLaunchAttributeClusterDimension) {
            cluster = dim3(config->attrs[i].val.clusterDim.x, config->attrs[i].val.clusterDim.y, config->attrs[i].val.clusterDim.z);
        }
    }
    return launch(function, config->gridDim, config->blockDim, cluster, config->dynamicSmemBytes, arguments);
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    LOCKED;
    Symbol* const kernel = kernelAt(function);
    if (kernel == nullptr) {
        return result(true, cudaErrorInvalidDeviceFunction);
    }
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        if (value < 0 || value + kernel->described.header.numbers[0] > maxSharedBytes) {
            return result(true);
        }
        kernel->maxDynamicBytes = value;
    } else if (attribute != cudaFuncAttributePreferredSharedMemoryCarveout && attribute != cudaFuncAttributeNonPortableClusterSizeAllowed) {
        warplensRefuse(("cudaFuncSetAttribute with the attribute " + std::to_string(attribute)).c_str());
    }
    return cudaSuccess;
}
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    LOCKED;
    const Symbol* const kernel = kernelAt(function);
    if (kernel != nullptr) {
        *attributes = {};
        attributes->sharedSizeBytes = kernel->described.header.numbers[0];
        attributes->maxThreadsPerBlock = static_cast<int>(kernel->described.header.numbers[1]);
        attributes->maxDynamicSharedSizeBytes = kernel->maxDynamicBytes;
        attributes->numRegs = 32;
        attributes->ptxVersion = attributes->binaryVersion = 90;
    }
    return result(kernel == nullptr, cudaErrorInvalidDeviceFunction);
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads, std::size_t bytes, unsigned) {
    LOCKED;
    const Symbol* const kernel = kernelAt(function);
    *blocks = kernel != nullptr ? residentBlocks(*kernel, threads, bytes) : 0;
    return result(kernel == nullptr, cudaErrorInvalidDeviceFunction);
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads, std::size_t bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, bytes, 0);
}
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function, const cudaLaunchConfig_t* config) {
    const dim3 block = config->blockDim;
    const cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(clusters, function, block.x * block.y * block.z, config->dynamicSmemBytes);
    *clusters *= multiprocessors;
    for (unsigned i = 0; i < config->numAttrs; ++i) {
        const auto& size = config->attrs[i].val.clusterDim;
        *clusters /= config->attrs[i].id == cudaLaunchAttributeClusterDimension ? std::max(1U, size.x * size.y * size.z) : 1;
    }
    return error;
}
NOTHING_TO_DO(cudaFuncSetCacheConfig, const void*, cudaFuncCache)

// Memory

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) { return allocate(pointer, bytes, false); }
cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t) { return allocate(pointer, bytes, false); }
cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes, unsigned) { return allocate(pointer, bytes, true); }
cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) { return allocate(pointer, bytes, true); }
cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned) { return allocate(pointer, bytes, true); }
cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height) {
    *pitch = (width + 511) / 512 * 512;
    return allocate(pointer, *pitch * height, false);
}
cudaError_t cudaHostGetDevicePointer(void** onDevice, void* pointer, unsigned) {
    LOCKED;
    *onDevice = pointer;
    return result(!isIn(runtime().shared, pointer));
}
cudaError_t cudaFree(void* pointer) {
    LOCKED;
    if (pointer == nullptr || ask(Free, {wordOf(pointer)}).failed()) {
        return result(pointer != nullptr);
    }
    if (runtime().onDevice.erase(wordOf(pointer)) == 0) {
        munmap(pointer, runtime().shared[wordOf(pointer)]);
        runtime().shared.erase(wordOf(pointer));
    }
    return cudaSuccess;
}
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return cudaFree(pointer); }
cudaError_t cudaFreeHost(void* pointer) { return cudaFree(pointer); }

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind) { return copy(to, from, bytes); }
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind, cudaStream_t) { return copy(to, from, bytes); }
cudaError_t cudaMemcpy2D(void* to, std::size_t toPitch, const void* from, std::size_t fromPitch, std::size_t width, std::size_t height, cudaMemcpyKind) {
    cudaError_t error = result(width > toPitch || width > fromPitch);
    for (std::size_t row = 0; row < height && error == cudaSuccess; ++row) {
        error = copy(static_cast<char*>(to) + row * toPitch, static_cast<const char*>(from) + row * fromPitch, width);
    }
    return error;
}
cudaError_t cudaMemcpy2DAsync(void* to, std::size_t toPitch, const void* from, std::size_t fromPitch, std::size_t width, std::size_t height, cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpy2D(to, toPitch, from, fromPitch, width, height, kind);
}
cudaError_t cudaMemset(void* pointer, int value, std::size_t bytes) {
    LOCKED;
    if (bytes == 0 || isIn(runtime().shared, pointer)) {
        std::fill_n(static_cast<char*>(pointer), bytes, static_cast<char>(value));
        return cudaSuccess;
    }
    return result(ask(Fill, {wordOf(pointer), bytes, static_cast<Word>(value)}).failed());
}
cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t bytes, cudaStream_t) { return cudaMemset(pointer, value, bytes); }
cudaError_t cudaMemset2D(void* pointer, std::size_t pitch, int value, std::size_t width, std::size_t height) {
    cudaError_t error = cudaSuccess;
    for (std::size_t row = 0; row < height && error == cudaSuccess; ++row) {
        error = cudaMemset(static_cast<char*>(pointer) + row * pitch, value, width);
    }
    return error;
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset, cudaMemcpyKind) {
    return copy(inVariable(symbol, offset, bytes), from, bytes);
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes, std::size_t offset, cudaMemcpyKind, cudaStream_t) {
    return copy(inVariable(symbol, offset, bytes), from, bytes);
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset, cudaMemcpyKind) {
    return copy(to, inVariable(symbol, offset, bytes), bytes);
}
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes, std::size_t offset, cudaMemcpyKind, cudaStream_t) {
    return copy(to, inVariable(symbol, offset, bytes), bytes);
}
cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    *pointer = inVariable(symbol, 0, 0);
    return result(*pointer == nullptr, cudaErrorInvalidSymbol);
}
cudaError_t cudaGetSymbolSize(std::size_t* bytes, const void* symbol) {
    return result(inVariable(symbol, 0, 0, bytes) == nullptr, cudaErrorInvalidSymbol);
}
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    LOCKED;
    const bool isShared = isIn(runtime().shared, pointer);
    const bool isOnDevice = isIn(runtime().onDevice, pointer);
    *attributes = {};
    attributes->type = isShared ? cudaMemoryTypeManaged : isOnDevice ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
    attributes->devicePointer = isShared || isOnDevice ? const_cast<void*>(pointer) : nullptr;
    attributes->hostPointer = isOnDevice ? nullptr : const_cast<void*>(pointer);
    return cudaSuccess;
}
#if CUDART_VERSION >= 13000
NOTHING_TO_DO(cudaMemPrefetchAsync, const void*, std::size_t, cudaMemLocation, unsigned, cudaStream_t)
NOTHING_TO_DO(cudaMemAdvise, const void*, std::size_t, cudaMemoryAdvise, cudaMemLocation)
#else
NOTHING_TO_DO(cudaMemPrefetchAsync, const void*, std::size_t, int, cudaStream_t)
NOTHING_TO_DO(cudaMemAdvise, const void*, std::size_t, cudaMemoryAdvise, int)
#endif
NOTHING_TO_DO(cudaStreamAttachMemAsync, cudaStream_t, void*, std::size_t, unsigned)
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    LOCKED;
    *free = *total = deviceBytes;
    for (const auto& range : runtime().onDevice) {
        *free -= range.second;
    }
    return cudaSuccess;
}

// Tensor maps, which are the driver's

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address, const cuuint64_t* sizes,
                                const cuuint64_t* strides, const cuuint32_t* box, const cuuint32_t* elementStrides,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill fill) {
    if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) {
        warplensRefuse("cuTensorMapEncodeTiled with an interleaved layout");
    }
    Word lists[4][5] = {};
    for (cuuint32_t dim = 0; dim < std::min(rank, 5U); ++dim) {
        lists[0][dim] = sizes[dim];
        lists[1][dim] = dim + 1 < rank ? strides[dim] : 0;
        lists[2][dim] = box[dim];
        lists[3][dim] = elementStrides[dim];
    }
    const Reply reply = ask(EncodeMap, {Word(type), rank, wordOf(address), Word(swizzle), Word(fill)}, lists, sizeof lists);
    if (reply.failed()) {
        std::fprintf(stderr, "warplens: %s\n", reply.data.c_str());
        return CUDA_ERROR_INVALID_VALUE;
    }
    std::memcpy(map, reply.data.data(), sizeof *map);
    return CUDA_SUCCESS;
}
CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult error, const char** name) {
    *name = error == CUDA_SUCCESS ? "CUDA_SUCCESS" : "CUDA_ERROR_INVALID_VALUE"; // The only error that is returned.
    return CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int* version) { return *version = CUDART_VERSION, CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult error, const char** text) {
    *text = textOf(static_cast<cudaError_t>(error)).text;
    return CUDA_SUCCESS;
}
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** entry, unsigned, unsigned long long, cudaDriverEntryPointQueryResult* status) {
    if (std::strcmp(name, "cuTensorMapEncodeTiled") == 0) {
        *entry = reinterpret_cast<void*>(cuTensorMapEncodeTiled);
    } else if (std::strcmp(name, "cuDriverGetVersion") == 0) {
        *entry = reinterpret_cast<void*>(cuDriverGetVersion);
    } else {
        warplensRefuse(name);
    }
    if (status != nullptr) {
        *status = cudaDriverEntryPointSuccess;
    }
    return cudaSuccess;
}
cudaError_t cudaGetDriverEntryPoint(const char* name, void** entry, unsigned long long flags, cudaDriverEntryPointQueryResult* status) {
    return cudaGetDriverEntryPointByVersion(name, entry, CUDART_VERSION, flags, status);
}

// The device

cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
cudaError_t cudaSetDevice(int device) { return result(device != 0, cudaErrorInvalidDevice); }
cudaError_t cudaDriverGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }
cudaError_t cudaRuntimeGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    const Property* const known = std::find_if(properties, std::end(properties), [&](const Property& one) { return one.attribute == attribute; });
    if (known == std::end(properties)) {
        warplensRefuse(("cudaDeviceGetAttribute with the attribute " + std::to_string(attribute)).c_str());
    }
    *value = known->value;
    return cudaSetDevice(device);
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* given, int device) {
    const auto of = [](cudaDeviceAttr attribute) {
        int value = 0;
        cudaDeviceGetAttribute(&value, attribute, 0);
        return value;
    };
    cudaDeviceProp& all = *given = {};
    std::strcpy(all.name, "warplens, as an H100");
    all.totalGlobalMem = deviceBytes;
    for (int axis = 0; axis < 3; ++axis) {
        all.maxThreadsDim[axis] = of(static_cast<cudaDeviceAttr>(cudaDevAttrMaxBlockDimX + axis));
        all.maxGridSize[axis] = of(static_cast<cudaDeviceAttr>(cudaDevAttrMaxGridDimX + axis));
    }
    all.major = of(cudaDevAttrComputeCapabilityMajor);
    all.warpSize = of(cudaDevAttrWarpSize);
    all.maxThreadsPerBlock = of(cudaDevAttrMaxThreadsPerBlock);
    all.multiProcessorCount = of(cudaDevAttrMultiProcessorCount);
    all.maxThreadsPerMultiProcessor = of(cudaDevAttrMaxThreadsPerMultiProcessor);
    all.maxBlocksPerMultiProcessor = of(cudaDevAttrMaxBlocksPerMultiprocessor);
    all.regsPerBlock = all.regsPerMultiprocessor = of(cudaDevAttrMaxRegistersPerBlock);
    all.sharedMemPerBlock = of(cudaDevAttrMaxSharedMemoryPerBlock);
    all.sharedMemPerBlockOptin = of(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    all.sharedMemPerMultiprocessor = of(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    all.reservedSharedMemPerBlock = of(cudaDevAttrReservedSharedMemoryPerBlock);
    all.totalConstMem = of(cudaDevAttrTotalConstantMemory);
    all.l2CacheSize = of(cudaDevAttrL2CacheSize);
    all.memoryBusWidth = of(cudaDevAttrGlobalMemoryBusWidth);
    all.canMapHostMemory = all.concurrentKernels = all.unifiedAddressing = all.managedMemory = 1;
    all.concurrentManagedAccess = all.cooperativeLaunch = all.memoryPoolsSupported = all.clusterLaunch = 1;
    return cudaSetDevice(device);
}
NOTHING_TO_DO(cudaDeviceSynchronize, void)
NOTHING_TO_DO(cudaDeviceReset, void)
NOTHING_TO_DO(cudaSetDeviceFlags, unsigned)
NOTHING_TO_DO(cudaDeviceSetCacheConfig, cudaFuncCache)
NOTHING_TO_DO(cudaProfilerStart, void)
NOTHING_TO_DO(cudaProfilerStop, void)

// Errors

cudaError_t cudaPeekAtLastError() { return lastError; }
cudaError_t cudaGetLastError() {
    const cudaError_t error = lastError;
    lastError = cudaSuccess;
    return error;
}
const char* cudaGetErrorName(cudaError_t error) { return textOf(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return textOf(error).text; }

// Streams and events

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return *stream = reinterpret_cast<cudaStream_t>(new char), cudaSuccess; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) { return cudaStreamCreate(stream); }
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) { return cudaStreamCreate(stream); }
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) { return *status = cudaStreamCaptureStatusNone, cudaSuccess; }
cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t function, void* data) { return function(data), cudaSuccess; }
NOTHING_TO_DO(cudaStreamDestroy, cudaStream_t)
NOTHING_TO_DO(cudaStreamSynchronize, cudaStream_t)
NOTHING_TO_DO(cudaStreamQuery, cudaStream_t)
NOTHING_TO_DO(cudaStreamWaitEvent, cudaStream_t, cudaEvent_t, unsigned)

cudaError_t cudaEventCreate(cudaEvent_t* event) { return *event = reinterpret_cast<cudaEvent_t>(new Moment), cudaSuccess; }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return cudaEventCreate(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete reinterpret_cast<Moment*>(event), cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
    *reinterpret_cast<Moment*>(event) = std::chrono::steady_clock::now();
    return cudaSuccess;
}
/// This is the time that tracing took, and says nothing of a GPU.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    *milliseconds = std::chrono::duration<float, std::milli>(*reinterpret_cast<Moment*>(end) - *reinterpret_cast<Moment*>(start)).count();
    return cudaSuccess;
}
NOTHING_TO_DO(cudaEventSynchronize, cudaEvent_t)
NOTHING_TO_DO(cudaEventQuery, cudaEvent_t)

} // extern "C"
