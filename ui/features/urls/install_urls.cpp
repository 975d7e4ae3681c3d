#include "core/formats/registry.h"
#include "core/io/http/credentials.h"
#include "core/io/http/hub_login.h"
#include "core/io/http/wait_listener.h"
#include "core/work/handover.h"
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

/// Empty unless the text is an address that can be opened, or a URL that lacks only its "https://".
Location addressIn(const QString& typed) {
    const QString text = typed.contains(u"://") ? typed.trimmed() : "https://" + typed.trimmed();
    Location location = toLocation(text);
    if (location.scheme() == "http" || location.scheme() == "https")
        return QUrl(text).host().isEmpty() ? Location() : toLocation(QUrl(text).toString());
    // The others stay as they were typed, as their paths are not percent-encoded.
    const bool isKnown = schemeOf(location) || text.startsWith(u"file://", Qt::CaseInsensitive);
    return isKnown && !text.endsWith(u"://") ? location : Location();
}

QString credentialsFor(const Location& location) {
    if (location.scheme() == "s3")
        return QObject::tr("Your AWS variables and profile apply, as they were when the window started.");
    if (location.scheme() == "gs")
        return QObject::tr(
            "For private data, start with GS_ACCESS_KEY_ID and GS_SECRET_ACCESS_KEY in the environment.");
    if (location.scheme() == "ssh")
        return QObject::tr("Your own ssh makes the connection, with your configuration and keys.");
    const Scheme* scheme = schemeOf(location);
    const QUrl url = scheme && scheme->name == "hf" ? http::hubEndpoint()
                                                    : QUrl(QString::fromStdString(location.withSecrets()));
    const Result<std::string> secret =
        attempt([&] { return url.isValid() ? http::authorizationFor(url) : ""; });
    if (!secret)
        return sentenceOf(secret.error());
    return secret->empty()
               ? QObject::tr("For private data, run \"hf auth login\", or start with TENSORGLASS_TOKEN and "
                             "TENSORGLASS_TOKEN_HOST in the environment.")
               : QObject::tr("Your credentials will go to %1 only.").arg(url.host());
}

QString explanationOf(const QString& typed) {
    const Location location = addressIn(typed);
    if (location.isEmpty() && !typed.trimmed().isEmpty())
        return QObject::tr("This is not an http, https, hf, s3, gs, ssh or file address.");
    return QObject::tr("A file or a Zarr store on the web; or a file or folder at hf://, s3://, gs:// or "
                       "ssh://. Only "
                       "what you look at is transferred.") +
           u'\n' + credentialsFor(location);
}

/// Says why nothing happens while a server has us wait.
class WaitNotice final : public QObject {
public:
    explicit WaitNotice(Workbench& workbench)
        : QObject(&workbench), m_listener([this, &workbench](const std::string& sentence) {
              queueFor(*this, [&workbench, sentence] {
                  workbench.notify(sentenceOf(Error(ErrorKind::Io, sentence)));
              });
          }) {}

private:
    http::WaitListener m_listener;
};

void askForUrl(Workbench& workbench) {
    auto* dialog = new QDialog(&workbench);
    dialog->setObjectName("openUrlDialog");
    dialog->setWindowTitle(QObject::tr("Open URL"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* address = new QLineEdit;
    address->setObjectName("url");
    address->setAccessibleName(QObject::tr("URL"));
    address->setPlaceholderText("https://…/model.safetensors, hf://owner/model or s3://bucket/folder");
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
        buttons->button(QDialogButtonBox::Open)->setEnabled(!addressIn(address->text()).isEmpty());
    };
    check();
    QObject::connect(address, &QLineEdit::textChanged, dialog, check);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, &workbench] {
        const Location location = OpenSources::normalised(addressIn(address->text()));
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
    new WaitNotice(workbench);
}

} // namespace tg::ui
