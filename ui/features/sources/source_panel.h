#pragma once

#include "ui/features/sources/source_tree_model.h"
#include "ui/features/sources/tree_selection.h"
#include "ui/state/badges.h"

#include <QWidget>

class QLineEdit;

namespace tg::ui {

class SourceTree;

/// The filter box and the tree.
class SourcePanel : public QWidget {
    Q_OBJECT

public:
    SourcePanel(OpenSources& sources, JobRunner& jobs);

    /// Opens the groups that lead to the array or group, as they arrive, and selects it.
    void reveal(const TreeItem& shown);
    /// With those of selected groups: see TreeSelection.
    std::vector<SourcedArray> selectedArrays() const;
    /// Only the arrays whose own rows are selected.
    std::vector<ArrayRef> selectedRows() const;
    void focusFilter();

    Badges& badges() { return m_badges; }

    QSize sizeHint() const override;

Q_SIGNALS:
    /// The user chose an array, a group or, if it has neither, a source.
    void chosen(const tg::ui::TreeItem& shown);
    /// The names in sight need this many pixels more, or fewer if it is negative.
    void widthLacking(int pixels);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void choose(const QModelIndex& index);
    void continueReveal();

    Badges m_badges;
    SourceTreeModel m_model;
    QLineEdit* m_filter;
    SourceTree* m_tree = nullptr;
    std::optional<TreeSelection> m_selection;
    TreeItem m_shown;

    bool m_isRevealing = false;
    bool m_ignoresSelection = false;
};

} // namespace tg::ui
