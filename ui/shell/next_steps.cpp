#include "ui/shell/next_steps.h"

#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/style.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>

namespace tg::ui {
namespace {

QString adviceFor(ErrorKind kind, bool isPath) {
    switch (kind) {
    case ErrorKind::Unrecognised:
        return isPath
                   ? QObject::tr("If it is one part of a model, a dataset or a Zarr store, open the folder "
                                 "that holds it. Otherwise, save its data as .npy, safetensors or Parquet.")
                   : QObject::tr("The address must be that of the data itself, not of a page about it.");
    case ErrorKind::Unsupported:
        return QObject::tr("The library that wrote it can save the data in a form that opens here, such as "
                           ".npy, safetensors or Parquet.");
    case ErrorKind::Truncated:
        return QObject::tr("If it is still being written or downloaded, let that finish. Otherwise, copy or "
                           "download it again.");
    case ErrorKind::Damaged:
        return QObject::tr("Copy, download or save it again.");
    case ErrorKind::OverLimit:
        return QObject::tr("Open a smaller part of it, such as one subfolder, split or shard.");
    case ErrorKind::Changed:
        return QObject::tr("Let the program that is writing it finish.");
    case ErrorKind::Io:
        return isPath
                   ? QObject::tr("Check that it exists, and that you have permission to read it.")
                   : QObject::tr("Check the address, your connection, and any token or key that it needs.");
    case ErrorKind::OutOfMemory:
        return QObject::tr("Close other sources or programs to free some memory.");
    case ErrorKind::Internal:
        return QObject::tr("This is a bug in Tensorglass. Please report it, with the message above.");
    case ErrorKind::Usage:
    case ErrorKind::Cancelled:
        break;
    }
    return {};
}

} // namespace

NextSteps::NextSteps(Workbench& workbench) : m_workbench(workbench), m_advice(noteLabel()) {
    m_advice->setObjectName("advice");
    m_advice->setAlignment(Qt::AlignCenter);
    m_advice->setForegroundRole(QPalette::PlaceholderText);
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    const auto add = [&](const char* name, const QString& text, auto act) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        connect(button, &QPushButton::clicked, this, act);
        buttons->addWidget(button);
        return button;
    };
    const auto triggering = [&workbench](const char* action) {
        return [&workbench, action] { workbench.findChild<QAction*>(action)->trigger(); };
    };
    m_retry = add("tryAgain", tr("Try Again"), triggering("reloadSource"));
    m_openParent = add("openParent", tr("Open Parent Folder"), [&workbench] {
        const Location refused = workbench.shown().location;
        workbench.showSource(toLocation(folderOf(refused)));
        workbench.sources().close(refused);
    });
    m_openOther = add("openOther", tr("Open Another…"), triggering("open"));
    m_openUrl = add("openOtherUrl", tr("Open URL…"), triggering("openUrl"));
    add("closeRefused", tr("Close"), triggering("closeSource"));
    buttons->addStretch();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(12);
    column->addWidget(m_advice);
    column->addLayout(buttons);
    hide();

    connect(&workbench, &Workbench::shownChanged, this, &NextSteps::follow);
    connect(&workbench, &Workbench::viewChanged, this, &NextSteps::follow);
}

void NextSteps::follow() {
    const std::optional<Error>& error = m_workbench.state().error();
    if (!error || m_workbench.shown().source)
        return hide();
    using enum ErrorKind;
    const ErrorKind kind = error->kind();
    const bool isPath = m_workbench.shown().location.isPath();
    const bool mayPass = kind != Unrecognised && kind != Unsupported && kind != OverLimit;
    m_advice->setText(adviceFor(kind, isPath));
    m_retry->setVisible(mayPass);
    m_openParent->setVisible(isPath && kind == Unrecognised);
    m_openOther->setVisible(isPath);
    m_openUrl->setVisible(!isPath);
    markAsPrimary(*m_retry);
    for (QPushButton* button : {m_openOther, m_openUrl})
        markAsPrimary(*button, !mayPass);
    show();
}

} // namespace tg::ui
