#pragma once

#include <QComboBox>

#include <functional>
#include <string>
#include <vector>

namespace warplens {

/// Offers some of the source's names, and takes any expression that is typed.
class ExpressionBox : public QComboBox {
public:
    /// `choose` is called with a text other than the one that was shown.
    ExpressionBox(const char* name, const QString& label, std::function<void(std::string)> choose);

    /// Sets the names on offer and the chosen text, without disturbing what the user is typing.
    void offer(const std::vector<std::string>& names, const std::string& chosen);

private:
    std::vector<std::string> m_names;
    std::string m_chosen;
};

} // namespace warplens
