#pragma once

#include <type_traits>
#include <utility>

namespace warplens {

/// Gives a variable another value until the end of the block, however that is left.
template <class T>
class Scoped {
public:
    Scoped(T& variable, std::type_identity_t<T> value)
        : m_variable(variable), m_outer(std::exchange(variable, std::move(value))) {}
    Scoped(const Scoped&) = delete;
    Scoped& operator=(const Scoped&) = delete;
    ~Scoped() { m_variable = std::move(m_outer); }

private:
    T& m_variable;
    T m_outer;
};

} // namespace warplens
