#include "ui/features/vineyard/address_box.h"

#include "core/formats/vineyard/client/address.h"
#include "ui/support/settings.h"

#include <QFileInfo>
#include <QLineEdit>

namespace tg::ui {
namespace {

constexpr std::array variables{"VINEYARD_IPC_SOCKET", "VINEYARD_RPC_ENDPOINT"};

Result<Location> normalisedAddress(const std::string& address) {
    return attempt([&] { return Location(vineyard::Address::parse(address).location()); });
}

/// Empty if the variable is not set.
Location locationIn(const char* variable) {
    QString value = qEnvironmentVariable(variable);
    if (variable == variables.front() && !value.isEmpty()) // A relative path would pass for a host.
        value = QFileInfo(value).absoluteFilePath();
    const Result<Location> location = normalisedAddress(value.trimmed().toStdString());
    return location ? *location : Location();
}

} // namespace

AddressBox::AddressBox() {
    setObjectName("address");
    setEditable(true);
    setInsertPolicy(NoInsert);
    setCompleter(nullptr); // It would turn "…:960" into a remembered "…:9601".
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(36);
    lineEdit()->setPlaceholderText(tr("/var/run/vineyard.sock  or  host:9600"));

    QStringList offers;
    for (const char* variable : variables)
        offers << QString::fromStdString(locationIn(variable).text());
    for (const Location& known : Settings::vineyardAddresses())
        offers << QString::fromStdString(known.text());
    offers.removeAll(QString());
    offers.removeDuplicates();
    addItems(offers);
}

void AddressBox::remember(const Location& location) {
    if (const Result<Location> normal = normalisedAddress(location.text()))
        Settings::addVineyardAddress(*normal);
}

Result<Location> AddressBox::location() const {
    return normalisedAddress(currentText().trimmed().toStdString());
}

QString AddressBox::explanation() const {
    const Result<Location> typed = location();
    if (!typed)
        return tr("Give the full path of a socket on this machine, or a host and port.");
    QString text = vineyard::Address::parse(typed->text()).isIpc()
                       ? tr("IPC: tensors are read in place, in shared memory.")
                       : tr("RPC: each tensor is fetched whole, unencrypted.");
    for (const char* variable : variables) {
        if (locationIn(variable) == *typed)
            text += u'\n' + tr("This address is from %1.").arg(variable);
    }
    return text;
}

} // namespace tg::ui
