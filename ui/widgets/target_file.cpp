#include "ui/widgets/target_file.h"

#include "ui/support/settings.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>

namespace tg::ui {

QString fileNameFor(const QString& arrayName) {
    static const QRegularExpression unsafe(R"(^[.\-]+|[^\p{L}\p{M}\p{N}._\-]+)");
    // Cut only afterwards: a pattern matches nothing in text that ends in half a character.
    const std::u32string name = QString(arrayName).replace(unsafe, "_").toStdU32String();
    constexpr size_t longest = 60; // Of 4 bytes each, they leave room for an extension within 255.
    return name.empty() ? "array" : QString::fromStdU32String(name.substr(0, longest));
}

PathField::PathField(const QString& name, const QString& extension, const QString& filter)
    : text(new QLineEdit(QDir(Settings::exportFolder()).filePath(name + extension))) {
    text->setObjectName("path");
    text->setAccessibleName(tr("File"));
    text->setMinimumWidth(fontMetrics().averageCharWidth() * 55);
    text->setSelection(static_cast<int>(text->text().size() - extension.size() - name.size()),
                       static_cast<int>(name.size()));
    auto* browse = new QPushButton(tr("&Browse…"));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(text);
    row->addWidget(browse);
    setFocusProxy(text);

    connect(browse, &QPushButton::clicked, this, [this, filter] {
        const QString chosen = QFileDialog::getSaveFileName(this, window()->windowTitle(), path(), filter,
                                                            nullptr, QFileDialog::DontConfirmOverwrite);
        if (chosen.isEmpty())
            return;
        text->setText(chosen);
        text->setFocus(); // Or Enter would browse again.
        if (browsed)
            browsed();
    });
}

QString PathField::path() const {
    return text->text().startsWith("~/") ? QDir::homePath() + text->text().mid(1) : text->text();
}

QString PathField::obstacle() const {
    return QFileInfo(path()).dir().exists() ? QString() : tr("There is no such folder.");
}

void askWhereToSave(QWidget& window, const QString& title, const QString& suggestion, const QString& filter,
                    const std::function<void(const QString& path)>& save) {
    auto* dialog = new QFileDialog(&window, title, Settings::exportFolder(), filter);
    dialog->setObjectName("saveDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(QFileInfo(suggestion).suffix());
    dialog->selectFile(suggestion);
    QObject::connect(dialog, &QFileDialog::fileSelected, &window, [save](const QString& path) {
        Settings::setExportFolder(QFileInfo(path).path());
        save(path);
    });
    dialog->open();
}

} // namespace tg::ui
