#pragma once

#include <QWidget>

namespace warplens {

class Workspace;

/// Says that a layout is a known atom's, with a button for each operand to show it as. It is hidden for any other.
class OfferBar : public QWidget {
public:
    explicit OfferBar(Workspace& workspace);
};

} // namespace warplens
