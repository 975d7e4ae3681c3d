#pragma once

#include "core/base/error.h"
#include "core/base/location.h"

#include <QComboBox>

namespace tg::ui {

/// Takes the address of a Vineyard server. It offers those that have worked before, and those that
/// Vineyard's own environment variables name.
class AddressBox : public QComboBox {
public:
    AddressBox();

    /// Puts `location` first among the remembered addresses.
    static void remember(const Location& location);

    /// What is typed, as "vineyard://…".
    Result<Location> location() const;
    /// A sentence about what is typed: how it connects, or what is wrong with it.
    QString explanation() const;
};

} // namespace tg::ui
