#include "ui/features/vineyard/put_dialog.h"

#include "core/formats/registry.h"
#include "core/formats/vineyard/vineyard.h"
#include "core/text/text.h"
#include "ui/features/export_choices.h"
#include "ui/features/vineyard/address_box.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QButtonGroup>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace tg::ui {
namespace {

QString replacementWarning(const std::vector<std::string>& taken) {
    const QString first = shownText(inQuotes(taken.front()));
    if (taken.size() == 1)
        return PutDialog::tr(
                   "The name %1 is taken. Replace it? The object that has it now stays, without a name.")
            .arg(first);
    return PutDialog::tr("%1 names are taken, such as %2. Replace them? The objects that have them now stay, "
                         "without names.")
        .arg(QString::number(taken.size()), first);
}

} // namespace

PutDialog::PutDialog(Workbench& workbench, std::vector<ExportChoice> choices)
    : QDialog(&workbench), m_workbench(workbench), m_choices(std::move(choices)), m_asking(workbench.jobs()),
      m_what(new QButtonGroup(this)), m_address(new AddressBox), m_name(new QLineEdit), m_note(noteLabel(3)) {
    setObjectName("vineyardPut");
    setWindowTitle(tr("Export to Vineyard"));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* form = new QFormLayout(this);
    form->addRow(tr("What"), choiceButtons(m_choices, *m_what));
    if (schemeOf(workbench.shown().location) == &vineyard::scheme)
        m_address->setCurrentText(QString::fromStdString(workbench.shown().location.text()));
    m_name->setObjectName("name");
    m_name->setText(QString::fromStdString(m_choices.back().request.items.front().name));
    m_name->selectAll();
    m_note->setObjectName("note");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_export = buttons->addButton(tr("Export"), QDialogButtonBox::AcceptRole);
    m_export->setObjectName("export");
    form->addRow(tr("&Address"), m_address);
    form->addRow(tr("&Name"), m_name);
    form->addRow(QString(), m_note);
    form->addRow(buttons);
    m_export->setDefault(true); // Only holds once the button is in the dialog.

    connect(m_what, &QButtonGroup::idToggled, this, &PutDialog::check);
    connect(m_address, &QComboBox::currentTextChanged, this, &PutDialog::check);
    connect(m_name, &QLineEdit::textChanged, this, &PutDialog::check);
    connect(buttons, &QDialogButtonBox::accepted, this, &PutDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::finished, this, [this] { m_asking.cancel(); });
    check();
    if (m_address->location())
        m_name->setFocus();
    else
        m_address->setFocus();
}

ExportRequest PutDialog::request() const {
    ExportRequest chosen = m_choices[m_what->checkedId()].request;
    if (chosen.items.size() == 1)
        chosen.items.front().name = m_name->text().toStdString();
    return chosen;
}

void PutDialog::check() {
    m_asking.cancel();
    m_hasAskedToReplace = false;
    const std::vector<ExportItem> items = request().items;
    const Result<Done> names = attempt([&] {
        for (const ExportItem& item : items)
            vineyard::requireUsableName(item.name);
    });
    m_name->setEnabled(items.size() == 1);
    m_export->setText(tr("Export"));
    m_export->setEnabled(names && m_address->location());
    if (!names)
        showNote(*m_note, sentenceOf(names.error()), true);
    else if (!m_address->location())
        showNote(*m_note, m_address->explanation());
    else
        showNote(*m_note, items.size() > 1 ? tr("Each array keeps its own name.")
                                           : shownText(items.front().array->readWarning));
}

void PutDialog::accept() {
    if (m_hasAskedToReplace)
        startExport();
    else if (m_export->isEnabled() && !m_asking.isRunning())
        askStore();
}

void PutDialog::askStore() {
    showNote(*m_note, tr("Asking the store…"));
    const auto findTaken = [location = *m_address->location(), items = request().items](Job& job) {
        std::vector<std::string> taken;
        for (const ExportItem& item : items) {
            if (vineyard::hasName(location, item.name, job))
                taken.push_back(item.name);
        }
        return taken;
    };
    m_asking.start({}, findTaken, [this](const Result<std::vector<std::string>>& taken) {
        if (!taken) {
            showNote(*m_note, sentenceOf(taken.error()), true);
        } else if (taken->empty()) {
            startExport();
        } else {
            m_hasAskedToReplace = true;
            m_export->setText(tr("Replace"));
            showNote(*m_note, replacementWarning(*taken), true);
        }
    });
}

void PutDialog::startExport() {
    const Location location = *m_address->location();
    AddressBox::remember(location);
    m_workbench.startExport({.request = request(), .sources = m_choices[m_what->checkedId()].sources},
                            location);
    QDialog::accept();
}

} // namespace tg::ui
