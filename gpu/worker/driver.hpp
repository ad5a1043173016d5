#pragma once

#include "gpu/protocol/job.hpp"

#include <cuda.h>

#include <string_view>

namespace warplens {

/// The CUDA driver's entry points. The driver is opened with dlopen, so that on a machine without one the worker still
/// starts and can say what is missing.
struct Driver {
    /// Throws GpuError if there is no driver.
    [[nodiscard]] static Driver open();

    /// Throws GpuError, naming `activity` and the driver's reason, unless `result` is success.
    void check(CUresult result, std::string_view activity) const;

    decltype(&cuInit) init;
    decltype(&cuDriverGetVersion) driverGetVersion;
    decltype(&cuGetErrorString) getErrorString;
    decltype(&cuDeviceGetCount) deviceGetCount;
    decltype(&cuDeviceGet) deviceGet;
    decltype(&cuDeviceGetName) deviceGetName;
    decltype(&cuDeviceGetAttribute) deviceGetAttribute;
    decltype(&cuDevicePrimaryCtxRetain) devicePrimaryCtxRetain;
    decltype(&cuCtxSetCurrent) ctxSetCurrent;
    decltype(&cuCtxSynchronize) ctxSynchronize;
    decltype(&cuModuleLoadDataEx) moduleLoadDataEx;
    decltype(&cuModuleUnload) moduleUnload;
    decltype(&cuModuleGetFunction) moduleGetFunction;
    decltype(&cuFuncSetAttribute) funcSetAttribute;
    decltype(&cuMemAlloc_v2) memAlloc;
    decltype(&cuMemFree_v2) memFree;
    decltype(&cuMemsetD8_v2) memsetD8;
    decltype(&cuMemcpyHtoD_v2) memcpyHtoD;
    decltype(&cuMemcpyDtoH_v2) memcpyDtoH;
    decltype(&cuLaunchKernel) launchKernel;
    decltype(&cuModuleGetGlobal_v2) moduleGetGlobal; ///< It may be null.
    /// Null for a driver older than CUDA 12. Its type is written out, since the headers may be that old too.
    CUresult (*tensorMapEncodeTiled)(void* map, int type, cuuint32_t rank, CUdeviceptr tensor, const cuuint64_t* dims,
                                     const cuuint64_t* strides, const cuuint32_t* box, const cuuint32_t* elementStrides,
                                     int interleave, int swizzle, int l2Promotion, int fill);
};

} // namespace warplens
