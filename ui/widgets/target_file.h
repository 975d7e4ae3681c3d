#pragma once

#include <QWidget>

#include <functional>

class QLineEdit;

namespace tg::ui {

/// A name for a file of this array, without an extension. It is never hidden, never reads as an option,
/// and cannot choose the folder.
QString fileNameFor(const QString& arrayName);

/// The path of a file that is to be written, and a button to browse for it. Its owner warns of replacing.
class PathField : public QWidget {
public:
    /// It starts in the folder of the last export, with `name` selected. `filter` is for browsing.
    PathField(const QString& name, const QString& extension, const QString& filter = {});

    /// With "~/" expanded.
    QString path() const;
    /// Why nothing can be written there. Empty if that is not known.
    QString obstacle() const;

    QLineEdit* const text;
    /// Told of a path that browsing has put in `text`.
    std::function<void()> browsed;
};

/// Opens a dialog in the folder of the last export. A name without a suffix gets that of `suggestion`.
void askWhereToSave(QWidget& window, const QString& title, const QString& suggestion, const QString& filter,
                    const std::function<void(const QString& path)>& save);

} // namespace tg::ui
