#include "ui/export/export_dialog.h"

#include "core/export/export.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"

#include <QButtonGroup>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QRegularExpression>

namespace tg::ui {
namespace {

/// An array's name comes from a file, so it must not be able to choose the folder.
QString fileNameFor(const ExportRequest& request) {
    static const QRegularExpression unsafe(R"(^[.\-]+|[^\p{L}\p{N}._\-]+)");
    const QString name =
        request.items.size() == 1 ? QString::fromStdString(request.items.front().name) : "arrays";
    return name.isEmpty() ? "array" : name.left(60).replace(unsafe, "_");
}

} // namespace

ExportDialog::ExportDialog(Workbench& workbench)
    : QDialog(&workbench), m_workbench(workbench), m_choices(workbench.exportChoices()),
      m_what(new QButtonGroup(this)), m_format(new QComboBox), m_path(new QLineEdit), m_note(plainLabel()) {
    setWindowTitle(tr("Export"));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* choices = new QVBoxLayout;
    for (int id = 0; const ExportChoice& choice : m_choices) {
        auto* button = new QRadioButton(plainActionText(choice.label));
        m_what->addButton(button, id++);
        choices->addWidget(button);
    }
    m_what->button(0)->setChecked(true);
    m_format->setObjectName("format");
    for (const Writer* writer : writers())
        m_format->addItem(shownText(fmt::format("{} ({})", writer->description, writer->extension)),
                          shownText(writer->extension));
    m_format->setCurrentIndex(m_format->findData(request().items.size() > 1 ? ".npz" : ".npy"));
    m_path->setObjectName("path");
    m_path->setAccessibleName(tr("File"));
    m_path->setText(
        QDir(Settings::exportFolder()).filePath(fileNameFor(request()) + m_format->currentData().toString()));
    m_path->setMinimumWidth(fontMetrics().averageCharWidth() * 55);
    m_note->setWordWrap(true);
    m_note->setMinimumHeight(2 * fontMetrics().lineSpacing());
    m_note->setAlignment(Qt::AlignTop);
    auto* browseButton = new QPushButton(tr("&Browse…"));
    auto* where = new QHBoxLayout;
    where->addWidget(m_path);
    where->addWidget(browseButton);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_export = buttons->addButton(tr("Export"), QDialogButtonBox::AcceptRole);

    auto* form = new QFormLayout(this);
    form->addRow(tr("What"), choices);
    form->addRow(tr("&Format"), m_format);
    form->addRow(tr("File"), where);
    form->addRow(QString(), m_note);
    form->addRow(buttons);
    m_export->setDefault(true); // It holds only once the button is in the dialog.
    m_path->setFocus();

    connect(m_what, &QButtonGroup::idToggled, this, &ExportDialog::check);
    connect(m_format, &QComboBox::activated, this, &ExportDialog::useChosenFormat);
    connect(m_path, &QLineEdit::textChanged, this, &ExportDialog::check);
    connect(browseButton, &QPushButton::clicked, this, &ExportDialog::browse);
    connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    check();
}

const ExportRequest& ExportDialog::request() const {
    return m_choices[m_what->checkedId()].request;
}

QString ExportDialog::path() const {
    const QString typed = m_path->text();
    return typed.startsWith("~/") ? QDir::homePath() + typed.mid(1) : typed;
}

void ExportDialog::useChosenFormat() {
    QString text = m_path->text();
    attempt([&] { text.chop(std::ssize(writerFor(text.toStdString()).extension)); });
    m_path->setText(text + m_format->currentData().toString());
}

void ExportDialog::browse() {
    // This dialog does the warning about replacing a file.
    const QString chosen = QFileDialog::getSaveFileName(this, tr("Export to"), path(), {}, nullptr,
                                                        QFileDialog::DontConfirmOverwrite);
    if (chosen.isEmpty())
        return;
    m_path->setText(chosen);
    if (!attempt([&] { writerFor(chosen.toStdString()); }))
        useChosenFormat();
}

void ExportDialog::check() {
    const auto writer = attempt([&] { return &writerFor(path().toStdString()); });
    if (writer)
        m_format->setCurrentIndex(m_format->findData(shownText((*writer)->extension)));
    const bool fits = writer && ((*writer)->holdsSeveral || request().items.size() == 1);
    const bool replaces = fits && QFileInfo::exists(path());
    if (!writer)
        m_note->setText(tr("End the name in a format's extension, such as .npy."));
    else if (!fits)
        m_note->setText(tr("This format holds one array. For several, choose one such as .npz."));
    else
        m_note->setText(replaces ? tr("A file of this name exists, and will be replaced.") : QString());
    m_export->setText(replaces ? tr("Replace") : tr("Export"));
    m_export->setEnabled(fits);
}

void ExportDialog::accept() {
    if (!m_export->isEnabled())
        return;
    Settings::setExportFolder(QFileInfo(path()).absolutePath());
    m_workbench.startExport(request(), path());
    QDialog::accept();
}

} // namespace tg::ui
