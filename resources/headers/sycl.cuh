// As much of SYCL 2020 as a kernel's body needs, in terms of CUDA. SYCL's last dimension is CUDA's x.
#pragma once
#define SYCL_EXTERNAL
#define SYCL_LANGUAGE_VERSION 202012
#define __SYCL_DEVICE_ONLY__ 1
#ifdef WARPLENS_USES_HALF
#include <cuda_fp16.h>
#endif

// CUDA has types of these names, which `using namespace sycl` would make ambiguous.
#ifdef WARPLENS_USES_VECTORS
#define float2 sycl_float2
#define float3 sycl_float3
#define float4 sycl_float4
#define double2 sycl_double2
#define double4 sycl_double4
#define int2 sycl_int2
#define int3 sycl_int3
#define int4 sycl_int4
#define uint2 sycl_uint2
#define uint4 sycl_uint4
#define uchar4 sycl_uchar4
#endif

// A function that comes from a macro must make no call: NVRTC before 12.6 would fail, or drop all debug data.
#define WARPLENS_EACH_OPERATOR(DO) DO(+) DO(-) DO(*) DO(/) DO(%) DO(&) DO(|) DO(^) DO(<<) DO(>>)

// PTX has no words for some of SYCL's rules, so a `pmevent` before an instruction tells them to the simulator. The
// numbers are those of its Marker.
#define WARPLENS_ONLY_ACQUIRES "pmevent 9; "
#define WARPLENS_ONLY_RELEASES "pmevent 10; "
#define WARPLENS_GLOBAL_BARRIER "pmevent 11; "
#define WARPLENS_LOCAL_BARRIER "pmevent 12; "
#define WARPLENS_WORK_ITEM_SCOPE "pmevent 13; "
#define WARPLENS_SUB_GROUP_SCOPE "pmevent 14; "

// An instruction in the variable `scope`, and one in the variable `order` as well.
#define WARPLENS_IN_SCOPE(head, ...) \
  if (scope >= memory_scope::device) asm volatile(head ".gpu" __VA_ARGS__); \
  else if (scope == memory_scope::work_group) asm volatile(head ".cta" __VA_ARGS__); \
  else if (scope == memory_scope::sub_group) asm volatile(WARPLENS_SUB_GROUP_SCOPE head ".cta" __VA_ARGS__); \
  else asm volatile(WARPLENS_WORK_ITEM_SCOPE head ".cta" __VA_ARGS__);
#define WARPLENS_IN_ORDER(head, ...) \
  if (order == memory_order::relaxed) { WARPLENS_IN_SCOPE(head ".relaxed", __VA_ARGS__) } \
  else if (order == memory_order::acquire) { WARPLENS_IN_SCOPE(head ".acquire", __VA_ARGS__) } \
  else if (order == memory_order::release) { WARPLENS_IN_SCOPE(head ".release", __VA_ARGS__) } \
  else { WARPLENS_IN_SCOPE(head ".acq_rel", __VA_ARGS__) }

namespace sycl {

using ::abs, ::acos, ::asin, ::atan, ::atan2, ::cbrt, ::ceil, ::copysign, ::cos, ::cosh, ::erf, ::exp, ::exp10, ::exp2, ::expm1,
    ::fabs, ::floor, ::fma, ::fmax, ::fmin, ::fmod, ::hypot, ::isfinite, ::isinf, ::isnan, ::log, ::log10, ::log1p, ::log2, ::max,
    ::min, ::pow, ::rint, ::round, ::rsqrt, ::sin, ::sinh, ::sqrt, ::tan, ::tanh, ::trunc;
#ifdef WARPLENS_USES_HALF
using ::half;
#endif
using uchar = unsigned char;
template <class T> T min(T a, T b) { return b < a ? b : a; }
template <class T> T max(T a, T b) { return a < b ? b : a; }
template <class T> T clamp(T x, T low, T high) { return x < low ? low : high < x ? high : x; }
template <class T> T mad(T a, T b, T c) { return a * b + c; }
template <class T> T mix(T a, T b, T share) { return a + (b - a) * share; }
template <class T> T popcount(T x) { return __popcll(sizeof x < 8 ? (unsigned)x : (unsigned long long)x); }
template <class To, class From> To bit_cast(From x) { return __builtin_bit_cast(To, x); }
namespace native {
using ::cos, ::exp, ::exp2, ::log, ::log2, ::rsqrt, ::sin, ::sqrt, ::tan;
template <class T> T divide(T a, T b) { return a / b; }
template <class T> T recip(T x) { return 1 / x; }
}

enum class access_mode { read, write, read_write };
enum class target { device, global_buffer = device, local };
enum class memory_order { relaxed, acquire, release, acq_rel, seq_cst };
enum class memory_scope { work_item, sub_group, work_group, device, system };
inline constexpr auto memory_order_relaxed = memory_order::relaxed, memory_order_acquire = memory_order::acquire,
                      memory_order_release = memory_order::release, memory_order_acq_rel = memory_order::acq_rel,
                      memory_order_seq_cst = memory_order::seq_cst;
inline constexpr auto memory_scope_sub_group = memory_scope::sub_group, memory_scope_work_group = memory_scope::work_group,
                      memory_scope_device = memory_scope::device, memory_scope_system = memory_scope::system,
                      memory_scope_work_item = memory_scope::work_item;
namespace access {
using mode = access_mode;
using sycl::target;
enum class fence_space { local_space, global_space, global_and_local };
enum class address_space { global_space, local_space, private_space, generic_space };
enum class decorated { no, yes, legacy };
}

template <class T, int N> struct alignas(N == 3 ? 4 * sizeof(T) : N * sizeof(T)) vec {
  T parts[N];
  vec() = default;
  explicit vec(T all) { for (int i = 0; i < N; ++i) parts[i] = all; }
  template <class... A> requires(sizeof...(A) == N && N > 1) vec(A... each) : parts{T(each)...} {}
  T& operator[](int i) { return parts[i]; }
  const T& operator[](int i) const { return parts[i]; }
#define WARPLENS_PART(name, i) T& name() { return parts[i]; } const T& name() const { return parts[i]; }
  WARPLENS_PART(x, 0) WARPLENS_PART(y, 1) WARPLENS_PART(z, 2) WARPLENS_PART(w, 3)
#define WARPLENS_VEC(op) \
  vec& operator op##=(vec b) { for (int i = 0; i < N; ++i) parts[i] op##= b.parts[i]; return *this; } \
  vec& operator op##=(T b) { for (int i = 0; i < N; ++i) parts[i] op##= b; return *this; } \
  friend vec operator op(vec a, vec b) { for (int i = 0; i < N; ++i) a.parts[i] op##= b.parts[i]; return a; } \
  friend vec operator op(vec a, T b) { for (int i = 0; i < N; ++i) a.parts[i] op##= b; return a; } \
  friend vec operator op(T a, vec b) { for (int i = 0; i < N; ++i) b.parts[i] = a op b.parts[i]; return b; }
  WARPLENS_EACH_OPERATOR(WARPLENS_VEC)
};
#ifdef WARPLENS_USES_VECTORS
using float2 = vec<float, 2>; using float3 = vec<float, 3>; using float4 = vec<float, 4>;
using double2 = vec<double, 2>; using double4 = vec<double, 4>; using uchar4 = vec<uchar, 4>;
using int2 = vec<int, 2>; using int3 = vec<int, 3>; using int4 = vec<int, 4>;
using uint2 = vec<unsigned, 2>; using uint4 = vec<unsigned, 4>;
#endif
template <class T, int N> T dot(vec<T, N> a, vec<T, N> b) { T sum = 0; for (int i = 0; i < N; ++i) sum += a[i] * b[i]; return sum; }
template <class T, int N> T length(vec<T, N> a) { return sqrt(dot(a, a)); }

namespace detail {
template <int N> struct triple {
  size_t at[N] = {};
  constexpr size_t get(int i) const { return at[i]; }
  constexpr size_t& operator[](int i) { return at[i]; }
  constexpr size_t operator[](int i) const { return at[i]; }
};
template <class T> concept index = requires(T x) { size_t(x); };
template <class T> concept number = index<T> && !__is_class(T);
}

template <int N = 1> struct range : detail::triple<N> {
  constexpr range() = default;
  template <class... A> requires(sizeof...(A) == N) constexpr range(A... each) : detail::triple<N>{{size_t(each)...}} {}
  constexpr size_t size() const { size_t all = 1; for (size_t side : this->at) all *= side; return all; }
};
template <class... A> range(A...) -> range<sizeof...(A)>;

template <int N = 1> struct id : detail::triple<N> {
  constexpr id() = default;
  template <class... A> requires(sizeof...(A) == N && (detail::index<A> && ...))
  constexpr id(A... each) : detail::triple<N>{{size_t(each)...}} {}
  constexpr id(const detail::triple<N>& other) requires(N > 1) : detail::triple<N>(other) {}
  constexpr operator size_t() const requires(N == 1) { return this->at[0]; }
#define WARPLENS_ID(op) \
  friend id operator op(id a, const detail::triple<N>& b) requires(N > 1) { for (int i = 0; i < N; ++i) a.at[i] op##= b.at[i]; return a; } \
  template <detail::number T> requires(N > 1) friend id operator op(id a, T b) { for (size_t& x : a.at) x op##= b; return a; }
  WARPLENS_EACH_OPERATOR(WARPLENS_ID)
};
template <class... A> id(A...) -> id<sizeof...(A)>;

namespace detail {
template <int N> size_t along(dim3 all, int i) { return N - 1 - i == 0 ? all.x : N - 1 - i == 1 ? all.y : all.z; }
template <int N> size_t linear(const triple<N>& place, const triple<N>& sides) {
  size_t index = place.at[0];
  for (int i = 1; i < N; ++i) index = index * sides.at[i] + place.at[i];
  return index;
}
inline unsigned rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
inline unsigned members() { return blockDim.x * blockDim.y * blockDim.z; }
inline unsigned lanes() { return ::min(32u, members() - rank() / 32 * 32); }
inline unsigned mask() { return ~0u >> (32 - lanes()); }

template <class Result, int N, class Part> Result gather(Part part) { Result all; for (int i = 0; i < N; ++i) all.at[i] = part(i); return all; }

template <int N> struct in_group {
  static constexpr int dimensions = N;
  size_t get_local_id(int i) const { return along<N>(threadIdx, i); }
  id<N> get_local_id() const { return detail::gather<id<N>, N>([this](int i) { return get_local_id(i); }); }
  size_t get_local_range(int i) const { return along<N>(blockDim, i); }
  range<N> get_local_range() const { return detail::gather<range<N>, N>([this](int i) { return get_local_range(i); }); }
  size_t get_group_range(int i) const { return along<N>(gridDim, i); }
  range<N> get_group_range() const { return detail::gather<range<N>, N>([this](int i) { return get_group_range(i); }); }
  size_t get_local_linear_id() const { return rank(); }
  size_t get_group_linear_id() const { return (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
};
}

template <int N = 1> struct group : detail::in_group<N> {
  size_t get_group_id(int i) const { return detail::along<N>(blockIdx, i); }
  id<N> get_group_id() const { return detail::gather<id<N>, N>([this](int i) { return get_group_id(i); }); }
  size_t get_id(int i) const { return get_group_id(i); }
  size_t operator[](int i) const { return get_group_id(i); }
  size_t get_local_linear_range() const { return detail::members(); }
  size_t get_group_linear_range() const { return this->get_group_range().size(); }
  bool leader() const { return detail::rank() == 0; }
};

struct sub_group {
  unsigned get_local_linear_id() const { return detail::rank() % 32; }
  unsigned get_local_linear_range() const { return detail::lanes(); }
  unsigned get_group_linear_id() const { return detail::rank() / 32; }
  unsigned get_group_linear_range() const { return (detail::members() + 31) / 32; }
  id<1> get_local_id() const { return get_local_linear_id(); }
  id<1> get_group_id() const { return get_group_linear_id(); }
  range<1> get_local_range() const { return get_local_linear_range(); }
  range<1> get_max_local_range() const { return 32; }
  range<1> get_group_range() const { return get_group_linear_range(); }
  bool leader() const { return get_local_linear_id() == 0; }
  void barrier() const { __syncwarp(detail::mask()); }
};

template <int N = 1, bool = true> struct item {
  size_t get_id(int i) const { return detail::along<N>(blockIdx, i) * detail::along<N>(blockDim, i) + detail::along<N>(threadIdx, i); }
  id<N> get_id() const { return detail::gather<id<N>, N>([this](int i) { return get_id(i); }); }
  size_t get_range(int i) const { return detail::along<N>(gridDim, i) * detail::along<N>(blockDim, i); }
  range<N> get_range() const { return detail::gather<range<N>, N>([this](int i) { return get_range(i); }); }
  size_t operator[](int i) const { return get_id(i); }
  size_t get_linear_id() const { return detail::linear<N>(get_id(), get_range()); }
  operator id<N>() const requires(N > 1) { return get_id(); }
  operator size_t() const requires(N == 1) { return get_id(0); }
};

template <int N = 1> struct nd_item : detail::in_group<N> {
  size_t get_global_id(int i) const { return item<N>().get_id(i); }
  id<N> get_global_id() const { return detail::gather<id<N>, N>([this](int i) { return get_global_id(i); }); }
  size_t get_global_range(int i) const { return item<N>().get_range(i); }
  range<N> get_global_range() const { return detail::gather<range<N>, N>([this](int i) { return get_global_range(i); }); }
  size_t get_global_linear_id() const { return item<N>().get_linear_id(); }
  group<N> get_group() const { return {}; }
  size_t get_group(int i) const { return detail::along<N>(blockIdx, i); }
  sub_group get_sub_group() const { return {}; }
  void barrier(access::fence_space space = access::fence_space::global_and_local) const {
    if (space == access::fence_space::local_space) asm volatile(WARPLENS_LOCAL_BARRIER);
    if (space == access::fence_space::global_space) asm volatile(WARPLENS_GLOBAL_BARRIER);
    __syncthreads();
  }
  void mem_fence(access::fence_space = {}) const { __threadfence_block(); }
};

template <class T, int N = 1, auto...> struct accessor {
  using value_type = T;
  T* start;
  range<N> sides;
  T& operator[](const id<N>& place) const requires(N > 1) { return start[detail::linear<N>(place, sides)]; }
  decltype(auto) operator[](size_t index) const {
    if constexpr (N == 1) return (start[index]);
    else if constexpr (N == 2) return start + index * sides.at[1];
    else return accessor<T, 2>{start + index * sides.at[1] * sides.at[2], {sides.at[1], sides.at[2]}};
  }
  range<N> get_range() const { return sides; }
  size_t size() const { return sides.size(); }
  size_t get_count() const { return size(); }
  T* begin() const { return start; }
  T* end() const { return start + size(); }
  struct pointer { T* start; T* get() const { return start; } operator T*() const { return start; } };
  pointer get_pointer() const { return {start}; }
  template <access::decorated = access::decorated::no> pointer get_multi_ptr() const { return {start}; }
  template <class U, auto... Rest> operator accessor<U, N, Rest...>() const { return {start, sides}; }
};
template <class T, int N = 1> using local_accessor = accessor<T, N>;

inline void atomic_fence(memory_order order, memory_scope scope) {
  if (order == memory_order::relaxed) return;
  if (order == memory_order::acquire) asm volatile(WARPLENS_ONLY_ACQUIRES);
  if (order == memory_order::release) asm volatile(WARPLENS_ONLY_RELEASES);
  WARPLENS_IN_SCOPE("fence.sc", ";" ::: "memory")
}

// `kind` is the letter of the operation's type in PTX.
#define WARPLENS_UPDATE(operation, kind) \
  Word old; \
  if constexpr (sizeof(T) == 8) { WARPLENS_IN_ORDER("atom", operation kind "64 %0, [%1], %2;" : "=l"(old) : "l"(at), "l"(word) : "memory") } \
  else { WARPLENS_IN_ORDER("atom", operation kind "32 %0, [%1], %2;" : "=r"(old) : "l"(at), "r"(word) : "memory") } \
  return bit_cast<T>(old);

template <class T, memory_order Order = memory_order::relaxed, memory_scope Scope = memory_scope::device, auto...>
struct atomic_ref {
  using value_type = T;
  static constexpr memory_order default_read_order = Order == memory_order::acq_rel ? memory_order::acquire : Order;
  static constexpr memory_order default_write_order = Order == memory_order::acq_rel ? memory_order::release : Order;
  static constexpr memory_order default_read_modify_write_order = Order;
  static constexpr memory_scope default_scope = Scope;

  explicit atomic_ref(T& place) : at(&place) {}
  T load(memory_order order = default_read_order, memory_scope scope = Scope) const {
    Word word = start(T(), order, scope);
    if constexpr (sizeof(T) == 8) {
      if (order == memory_order::relaxed) { WARPLENS_IN_SCOPE("ld.relaxed", ".b64 %0, [%1];" : "=l"(word) : "l"(at) : "memory") }
      else { WARPLENS_IN_SCOPE("ld.acquire", ".b64 %0, [%1];" : "=l"(word) : "l"(at) : "memory") }
    } else {
      if (order == memory_order::relaxed) { WARPLENS_IN_SCOPE("ld.relaxed", ".b32 %0, [%1];" : "=r"(word) : "l"(at) : "memory") }
      else { WARPLENS_IN_SCOPE("ld.acquire", ".b32 %0, [%1];" : "=r"(word) : "l"(at) : "memory") }
    }
    return bit_cast<T>(word);
  }
  void store(T value, memory_order order = default_write_order, memory_scope scope = Scope) const {
    const Word word = start(value, order, scope);
    if constexpr (sizeof(T) == 8) {
      if (order == memory_order::relaxed) { WARPLENS_IN_SCOPE("st.relaxed", ".b64 [%0], %1;" :: "l"(at), "l"(word) : "memory") }
      else { WARPLENS_IN_SCOPE("st.release", ".b64 [%0], %1;" :: "l"(at), "l"(word) : "memory") }
    } else {
      if (order == memory_order::relaxed) { WARPLENS_IN_SCOPE("st.relaxed", ".b32 [%0], %1;" :: "l"(at), "r"(word) : "memory") }
      else { WARPLENS_IN_SCOPE("st.release", ".b32 [%0], %1;" :: "l"(at), "r"(word) : "memory") }
    }
  }
  bool compare_exchange_strong(T& expected, T wanted, memory_order order = Order, memory_scope scope = Scope) const {
    const Word guess = bit_cast<Word>(expected), word = start(wanted, order, scope);
    Word old;
    if constexpr (sizeof(T) == 8) { WARPLENS_IN_ORDER("atom", ".cas.b64 %0, [%1], %2, %3;" : "=l"(old) : "l"(at), "l"(guess), "l"(word) : "memory") }
    else { WARPLENS_IN_ORDER("atom", ".cas.b32 %0, [%1], %2, %3;" : "=r"(old) : "l"(at), "r"(guess), "r"(word) : "memory") }
    expected = bit_cast<T>(old);
    return old == guess;
  }
  // PTX has one order for both outcomes, which must acquire if the failure does.
  bool compare_exchange_strong(T& expected, T wanted, memory_order success, memory_order failure, memory_scope scope = Scope) const {
    if (failure != memory_order::relaxed && success == memory_order::relaxed) success = memory_order::acquire;
    if (failure != memory_order::relaxed && success == memory_order::release) success = memory_order::acq_rel;
    return compare_exchange_strong(expected, wanted, success, scope);
  }
  bool compare_exchange_weak(T& expected, T wanted, auto... how) const { return compare_exchange_strong(expected, wanted, how...); }
  T exchange(T value, memory_order order = Order, memory_scope scope = Scope) const {
    const Word word = start(value, order, scope);
    WARPLENS_UPDATE(".exch", ".b")
  }
  T fetch_add(T value, memory_order order = Order, memory_scope scope = Scope) const {
    const Word word = start(value, order, scope);
    if constexpr (isFloat) { WARPLENS_UPDATE(".add", ".f") } else { WARPLENS_UPDATE(".add", ".u") }
  }
  T fetch_sub(T value, auto... how) const { return fetch_add(-value, how...); }
  T fetch_and(T value, memory_order order = Order, memory_scope scope = Scope) const {
    const Word word = start(value, order, scope);
    WARPLENS_UPDATE(".and", ".b")
  }
  T fetch_or(T value, memory_order order = Order, memory_scope scope = Scope) const {
    const Word word = start(value, order, scope);
    WARPLENS_UPDATE(".or", ".b")
  }
  T fetch_xor(T value, memory_order order = Order, memory_scope scope = Scope) const {
    const Word word = start(value, order, scope);
    WARPLENS_UPDATE(".xor", ".b")
  }
  T fetch_min(T value, memory_order order = Order, memory_scope scope = Scope) const {
    const Word word = start(value, order, scope);
    if constexpr (isFloat) return keep(value, false, order, scope);
    else if constexpr (T(-1) < 0) { WARPLENS_UPDATE(".min", ".s") } else { WARPLENS_UPDATE(".min", ".u") }
  }
  T fetch_max(T value, memory_order order = Order, memory_scope scope = Scope) const {
    const Word word = start(value, order, scope);
    if constexpr (isFloat) return keep(value, true, order, scope);
    else if constexpr (T(-1) < 0) { WARPLENS_UPDATE(".max", ".s") } else { WARPLENS_UPDATE(".max", ".u") }
  }
  operator T() const { return load(); }
  T operator=(T value) const { store(value); return value; }
  T operator+=(T value) const { return fetch_add(value) + value; }
  T operator-=(T value) const { return fetch_sub(value) - value; }
  T operator&=(T value) const { return fetch_and(value) & value; }
  T operator|=(T value) const { return fetch_or(value) | value; }
  T operator^=(T value) const { return fetch_xor(value) ^ value; }
  T operator++() const { return *this += 1; }
  T operator--() const { return *this -= 1; }
  T operator++(int) const { return fetch_add(1); }
  T operator--(int) const { return fetch_sub(1); }

 private:
  static constexpr bool isFloat = T(0.5) != T(0);
  static auto anyWord() { if constexpr (sizeof(T) == 8) return 0ull; else return 0u; }
  using Word = decltype(anyWord());
  // A sequentially consistent operation is a fence and then the operation. Gives the operand's bits.
  static Word start(T operand, memory_order order, memory_scope scope) {
    if (order == memory_order::seq_cst) atomic_fence(order, scope);
    return bit_cast<Word>(operand);
  }
  // PTX has no atomic minimum or maximum of floats.
  T keep(T value, bool keepsGreater, memory_order order, memory_scope scope) const {
    T old = load(memory_order::relaxed, scope);
    while (!compare_exchange_strong(old, (keepsGreater ? old < value : value < old) ? value : old, order, scope)) {}
    return old;
  }
  T* at;
};

#define WARPLENS_COMBINER(name, result, none) \
  template <class = void> struct name { \
    template <class T> T operator()(T a, T b) const { return result; } \
    template <class T> static T identity() { return none; } \
  };
namespace detail {
template <class T> T extreme(bool isHighest) {
  if constexpr (T(0.5) != T(0)) return isHighest ? INFINITY : -INFINITY;
  else return T(-1) < 0 ? T((1ull << (8 * sizeof(T) - 1)) - isHighest) : T(-isHighest);
}
}
template <class = void> struct minimum {
  template <class T> T operator()(T a, T b) const { return b < a ? b : a; }
  template <class T> static T identity() { return detail::extreme<T>(true); }
};
template <class = void> struct maximum {
  template <class T> T operator()(T a, T b) const { return a < b ? b : a; }
  template <class T> static T identity() { return detail::extreme<T>(false); }
};
WARPLENS_COMBINER(plus, a + b, 0) WARPLENS_COMBINER(multiplies, a * b, 1)
WARPLENS_COMBINER(bit_and, a & b, ~T()) WARPLENS_COMBINER(bit_or, a | b, 0) WARPLENS_COMBINER(bit_xor, a ^ b, 0)
WARPLENS_COMBINER(logical_and, a && b, true) WARPLENS_COMBINER(logical_or, a || b, false)

// A barrier with a wider scope than its group releases before it, and acquires after it, in that scope.
template <int N> void group_barrier(group<N>, memory_scope scope = memory_scope::work_group) {
  if (scope > memory_scope::work_group) atomic_fence(memory_order::release, scope);
  __syncthreads();
  if (scope > memory_scope::work_group) atomic_fence(memory_order::acquire, scope);
}
inline void group_barrier(sub_group lanes, memory_scope scope = memory_scope::sub_group) {
  if (scope > memory_scope::sub_group) atomic_fence(memory_order::release, scope);
  lanes.barrier();
  if (scope > memory_scope::sub_group) atomic_fence(memory_order::acquire, scope);
}

template <class T> T select_from_group(sub_group, T x, size_t lane) { return __shfl_sync(detail::mask(), x, int(lane)); }
template <class T> T shift_group_left(sub_group, T x, unsigned by = 1) { return __shfl_down_sync(detail::mask(), x, by); }
template <class T> T shift_group_right(sub_group, T x, unsigned by = 1) { return __shfl_up_sync(detail::mask(), x, by); }
template <class T> T permute_group_by_xor(sub_group, T x, unsigned bits) { return __shfl_xor_sync(detail::mask(), x, bits); }
template <class T> T group_broadcast(sub_group lanes, T x, size_t from = 0) { return select_from_group(lanes, x, from); }

namespace detail {
// A trace does not show this array.
template <class T> T* scratch() { __shared__ double __warplens_scratch[32]; return (T*)__warplens_scratch; }
}

template <int N, class T> T group_broadcast(group<N>, T x, size_t from = 0) {
  __syncthreads();
  if (detail::rank() == from) *detail::scratch<T>() = x;
  __syncthreads();
  return *detail::scratch<T>();
}

template <class T, class Op> T inclusive_scan_over_group(sub_group lanes, T x, Op op) {
  for (unsigned by = 1; by < 32; by *= 2) {
    const T before = shift_group_right(lanes, x, by);
    if (lanes.get_local_linear_id() >= by) x = op(before, x);
  }
  return x;
}

namespace detail {
// What the sub-groups before this one come to, with `x` as each one's scan.
template <class T, class Op> T before(sub_group, T, T start, Op) { return start; }
template <int N, class T, class Op> T before(group<N>, T x, T start, Op op) {
  __syncthreads();
  if (rank() % 32 == lanes() - 1) scratch<T>()[rank() / 32] = x;
  __syncthreads();
  for (unsigned other = 0; other < rank() / 32; ++other) start = op(start, scratch<T>()[other]);
  return start;
}
template <class Op, class T> T identity() {
  if constexpr (requires { Op::template identity<T>(); }) return Op::template identity<T>();
  else return Op()(T(2), T(3)) == T(6) ? 1 : 0;  // std::multiplies or std::plus
}
}

template <class G, class T, class Op> T inclusive_scan_over_group(G all, T x, Op op, T start) {
  x = inclusive_scan_over_group(sub_group(), x, op);
  return op(detail::before(all, x, start, op), x);
}
template <int N, class T, class Op> T inclusive_scan_over_group(group<N> all, T x, Op op) {
  return inclusive_scan_over_group(all, x, op, detail::identity<Op, T>());
}
template <class G, class T, class Op> T exclusive_scan_over_group(G all, T x, T start, Op op) {
  x = inclusive_scan_over_group(sub_group(), x, op);
  start = detail::before(all, x, start, op);
  x = shift_group_right(sub_group(), x);
  return detail::rank() % 32 > 0 ? op(start, x) : start;
}
template <class G, class T, class Op> T exclusive_scan_over_group(G all, T x, Op op) {
  return exclusive_scan_over_group(all, x, detail::identity<Op, T>(), op);
}
template <class G, class T, class Op> T reduce_over_group(G all, T x, Op op) {
  return group_broadcast(all, inclusive_scan_over_group(all, x, op), all.get_local_linear_range() - 1);
}
template <class G, class T, class Op> T reduce_over_group(G all, T x, T start, Op op) { return op(start, reduce_over_group(all, x, op)); }

inline bool any_of_group(sub_group, bool holds) { return __any_sync(detail::mask(), holds); }
template <int N> bool any_of_group(group<N>, bool holds) { return __syncthreads_or(holds); }
template <class G> bool none_of_group(G all, bool holds) { return !any_of_group(all, holds); }
template <class G> bool all_of_group(G all, bool holds) { return !any_of_group(all, !holds); }

namespace ext::oneapi {
using sycl::sub_group;
namespace experimental { using ::printf; }
}

namespace detail {
template <int N, bool HasGroups, class Kernel> void run(const Kernel& kernel) {
  // A kernel may take its item by any kind of reference.
  if constexpr (HasGroups) { nd_item<N> own; if constexpr (requires { kernel(nd_item<N>()); }) kernel(nd_item<N>()); else kernel(own); }
  else if constexpr (requires { kernel(); }) kernel();
  else if constexpr (requires { kernel(item<N>()); }) kernel(item<N>());
  else { item<N> own; if constexpr (requires { kernel(own); }) kernel(own); else { id<N> place = own; kernel(place); } }
}
}

}  // namespace sycl

namespace cl { namespace sycl = ::sycl; }
namespace std { using sycl::plus, sycl::multiplies; }
