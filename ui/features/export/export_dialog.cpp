#include "ui/features/export/export_dialog.h"

#include "core/export/export.h"
#include "core/export/usual_extension.h"
#include "ui/features/export_choices.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/target_file.h"

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace tg::ui {

ExportDialog::ExportDialog(Workbench& workbench, std::vector<ExportChoice> choices)
    : QDialog(&workbench), m_workbench(workbench), m_choices(std::move(choices)),
      m_what(new QButtonGroup(this)), m_format(new QComboBox), m_compress(new QCheckBox(tr("&Compress"))),
      m_note(noteLabel(2)) {
    setWindowTitle(tr("Export"));
    setAttribute(Qt::WA_DeleteOnClose);
    QLayout* what = choiceButtons(m_choices, *m_what);
    const std::vector<ExportItem>& items = request().items;
    const QString extension = items.size() > 1 ? ".npz" : shownText(usualExtensionFor(*items[0].array));
    m_path = new PathField(items.size() > 1 ? "arrays" : fileNameFor(QString::fromStdString(items[0].name)),
                           extension);
    m_format->setObjectName("format");
    for (const Writer* writer : writers())
        m_format->addItem(shownText(fmt::format("{} ({})", writer->description, writer->extension)),
                          shownText(writer->extension));
    m_note->setObjectName("note");
    m_compress->setObjectName("compress");
    m_compress->setToolTip(tr("Store the values in gzipped chunks"));
    QSizePolicy keepsRoom = m_compress->sizePolicy();
    keepsRoom.setRetainSizeWhenHidden(true);
    m_compress->setSizePolicy(keepsRoom);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_export = buttons->addButton(tr("Export"), QDialogButtonBox::AcceptRole);

    auto* form = new QFormLayout(this);
    form->addRow(tr("What"), what);
    form->addRow(tr("&Format"), m_format);
    form->addRow(tr("F&ile"), m_path);
    form->addRow(QString(), m_compress);
    form->addRow(QString(), m_note);
    form->addRow(buttons);
    m_export->setDefault(true); // It holds only once the button is in the dialog.
    m_path->setFocus();

    connect(m_what, &QButtonGroup::idToggled, this, &ExportDialog::check);
    connect(m_format, &QComboBox::activated, this, &ExportDialog::useChosenFormat);
    connect(m_path->text, &QLineEdit::textChanged, this, &ExportDialog::check);
    m_path->browsed = [this] {
        if (!attempt([&] { writerFor(m_path->path().toStdString()); }))
            useChosenFormat();
    };
    connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    check();
}

const ExportRequest& ExportDialog::request() const {
    return m_choices[m_what->checkedId()].request;
}

void ExportDialog::useChosenFormat() {
    QString text = m_path->text->text();
    attempt([&] { text.chop(std::ssize(writerFor(text.toStdString()).extension)); });
    m_path->text->setText(text + m_format->currentData().toString());
}

void ExportDialog::check() {
    const auto writer = attempt([&] { return &writerFor(m_path->path().toStdString()); });
    if (writer)
        m_format->setCurrentIndex(m_format->findData(shownText((*writer)->extension)));
    m_compress->setVisible(writer && (*writer)->canCompress);
    const bool fits = writer && ((*writer)->holdsSeveral || request().items.size() == 1);
    const QString obstacle = m_path->obstacle();
    const bool replaces = fits && QFileInfo::exists(m_path->path());
    if (!writer)
        m_note->setText(tr("End the name in a format's extension, such as .npy."));
    else if (!fits)
        m_note->setText(tr("This format holds one array. For several, choose one such as .npz."));
    else
        m_note->setText(replaces ? tr("A file of this name exists, and will be replaced.") : obstacle);
    m_export->setText(replaces ? tr("Replace") : tr("Export"));
    m_export->setEnabled(fits && obstacle.isEmpty());
}

void ExportDialog::accept() {
    if (!m_export->isEnabled())
        return;
    Settings::setExportFolder(QFileInfo(m_path->path()).absolutePath());
    ExportChoice chosen = m_choices[m_what->checkedId()];
    chosen.request.isCompressed = !m_compress->isHidden() && m_compress->isChecked();
    m_workbench.startExport(chosen, toLocation(m_path->path()));
    QDialog::accept();
}

} // namespace tg::ui
