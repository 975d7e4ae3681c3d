#include "core/io/http/credentials.h"
#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QUrl>

namespace tg::ui {
namespace {

/// Invalid unless the text is an http(s) URL, or one that lacks only its "https://".
QUrl urlIn(const QString& typed) {
    const QString text = typed.trimmed();
    const QUrl url(text.contains(u"://") ? text : "https://" + text);
    return !url.host().isEmpty() && (url.scheme() == u"http" || url.scheme() == u"https") ? url : QUrl();
}

QString explanationOf(const QString& typed) {
    const QUrl url = urlIn(typed);
    if (!url.isValid() && !typed.trimmed().isEmpty())
        return QObject::tr("This is not an http or https URL.");
    const Result<std::string> secret =
        attempt([&] { return url.isValid() ? http::authorizationFor(url) : ""; });
    if (!secret)
        return sentenceOf(secret.error());
    const QString general =
        QObject::tr("A file, a model's shard index or a Zarr store. Only what you look at is transferred.");
    return general + u'\n' +
           (secret->empty()
                ? QObject::tr("For private data, start with HF_TOKEN, or with TENSORGLASS_TOKEN and "
                              "TENSORGLASS_TOKEN_HOST, in the environment.")
                : QObject::tr("Your credentials will go to %1 only.").arg(url.host()));
}

void askForUrl(Workbench& workbench) {
    auto* dialog = new QDialog(&workbench);
    dialog->setObjectName("openUrlDialog");
    dialog->setWindowTitle(QObject::tr("Open URL"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* address = new QLineEdit;
    address->setObjectName("url");
    address->setAccessibleName(QObject::tr("URL"));
    address->setPlaceholderText("https://…/model.safetensors");
    address->setMinimumWidth(address->fontMetrics().averageCharWidth() * 90);
    QLabel* note = quietLabel();
    note->setObjectName("urlNote");
    note->setWordWrap(true);
    note->setAlignment(Qt::AlignTop);
    note->setMinimumHeight(4 * note->fontMetrics().lineSpacing());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);

    auto* form = new QFormLayout(dialog);
    form->addRow(QObject::tr("&URL"), address);
    form->addRow(QString(), note);
    form->addRow(buttons);

    const auto check = [=] {
        note->setText(explanationOf(address->text()));
        buttons->button(QDialogButtonBox::Open)->setEnabled(urlIn(address->text()).isValid());
    };
    check();
    QObject::connect(address, &QLineEdit::textChanged, dialog, check);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, &workbench] {
        const Location location = toLocation(urlIn(address->text()).toString());
        workbench.sources().open(location); // Also if it is open, since the file may have changed.
        workbench.showSource(location);
        dialog->accept();
    });
    dialog->open();
}

} // namespace

void installUrls(Workbench& workbench) {
    auto* action = new QAction(QObject::tr("Open &URL…"), &workbench);
    action->setObjectName("openUrl");
    action->setIconText(QObject::tr("Open URL…"));
    action->setShortcut(QKeySequence("Ctrl+U"));
    QObject::connect(action, &QAction::triggered, &workbench, [&] { askForUrl(workbench); });
    workbench.addMenuAction(Workbench::Menu::Open, action);
}

} // namespace tg::ui
