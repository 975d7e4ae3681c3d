#include "ui/features/vineyard/connect_dialog.h"

#include "ui/features/vineyard/address_box.h"
#include "ui/features/workbench.h"
#include "ui/widgets/labels.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

namespace tg::ui {

ConnectDialog::ConnectDialog(Workbench& workbench) : QDialog(&workbench) {
    setObjectName("vineyardConnect");
    setWindowTitle(tr("Connect to Vineyard"));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* address = new AddressBox;
    QLabel* note = quietLabel();
    note->setMinimumHeight(2 * fontMetrics().lineSpacing());
    note->setAlignment(Qt::AlignTop);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* connectButton = buttons->addButton(tr("Connect"), QDialogButtonBox::AcceptRole);

    auto* form = new QFormLayout(this);
    form->addRow(tr("&Address"), address);
    form->addRow(QString(), note);
    form->addRow(buttons);
    connectButton->setDefault(true); // Only holds once the button is in the dialog.

    const auto check = [=] {
        note->setText(address->explanation());
        connectButton->setEnabled(static_cast<bool>(address->location()));
    };
    check();
    connect(address, &QComboBox::currentTextChanged, this, check);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this, address, &workbench] {
        const Location location = *address->location();
        workbench.sources().open(location); // Also if it is open, since its server may have been lost.
        workbench.showSource(location);
        accept();
    });
}

} // namespace tg::ui
