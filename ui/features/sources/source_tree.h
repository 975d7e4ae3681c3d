#pragma once

#include "ui/features/sources/source_tree_model.h"

#include <QTreeView>

namespace tg::ui {

/// The view of a SourceTreeModel. It fetches what scrolls into sight, and fits its columns to that.
class SourceTree : public QTreeView {
    Q_OBJECT

public:
    explicit SourceTree(SourceTreeModel& model);

    /// Opens a group and those below it, or every source if `group` is invalid.
    void expandBelow(const QModelIndex& group = {});
    /// Leaves each source's first level in sight.
    void collapseGroups();
    /// Opens `index` and the groups above it.
    void expandPathTo(const QModelIndex& index);

Q_SIGNALS:
    /// Rows have come, or have scrolled.
    void aboutToTidy();
    /// The names in sight need this many pixels more, or fewer if it is negative.
    void widthLacking(int pixels);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void rowsInserted(const QModelIndex& parent, int first, int last) override;

private:
    void expandFetched(const QModelIndex& group);
    void tidy();
    void fitColumns();

    SourceTreeModel& m_model;
    QTimer m_tidyTimer;
    /// A group whose "more…" row was selected, so that the rows which replace it are selected too.
    QPersistentModelIndex m_selectedToEnd;
};

} // namespace tg::ui
