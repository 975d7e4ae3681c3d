#pragma once

#include "ui/features/sources/tree_node.h"
#include "ui/state/array_ref.h"
#include "ui/state/open_sources.h"

#include <QAbstractItemModel>

namespace tg::ui {

/// The open sources and their arrays. Children come a page at a time, from the background; where
/// there are more, a last row stands for them.
class SourceTreeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Column { NameColumn, ShapeColumn, TypeColumn, SizeColumn, ColumnCount };
    /// Of the name column: the words on its badges, and a source's totals.
    enum Role { BadgesRole = Qt::UserRole, SummaryRole };

    SourceTreeModel(OpenSources& sources, const Badges& badges, JobRunner& jobs);

    /// While there is text, each source lists the arrays that match it, by their full names.
    void setFilter(const QString& text);
    const std::string& filter() const { return m_filter; }

    /// For a row in sight: fetches the next page if it stands for more, or totals that are cheap to find.
    void fetchWhatIsLacking(const QModelIndex& index);
    /// Fetches a large page of a group, in search of a row that is not among the first.
    void fetchFurther(const QModelIndex& group);
    /// Gives the record of what is shown a row of its own, unless it is among those that the tree lists.
    void pinRecordOf(const TreeItem& shown);
    /// Fetches the groups below one, level by level up to a few thousand rows, and then calls `done`.
    void fetchBelow(const QModelIndex& group, std::function<void()> done);

    const TreeNode& nodeOf(const QModelIndex& index) const { return nodeAt(index); }
    /// What choosing the row would show: an array, a group's table, a group, or only its source.
    TreeItem shownAt(const QModelIndex& index) const;
    /// The deepest row, of those fetched so far, on the way to what is shown.
    QModelIndex nearest(const TreeItem& shown) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& = {}) const override { return ColumnCount; }
    bool hasChildren(const QModelIndex& parent) const override;
    bool canFetchMore(const QModelIndex& parent) const override;
    void fetchMore(const QModelIndex& parent) override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    TreeNode& nodeAt(const QModelIndex& index) const;
    QModelIndex indexOf(const TreeNode& node) const;
    TreeNode* sourceNode(const Location& location) const;
    SourcePtr sourceOf(const TreeNode& node) const;
    Badge badgeOf(const TreeNode& node) const;
    void insert(TreeNode& parent, size_t row, TreeNode::List nodes);
    void remove(TreeNode& parent, size_t row, size_t count);

    // These, and the public members that fetch, are in source_tree_fetching.cpp.
    void refresh(TreeNode& node);
    void fetch(TreeNode& node, int64_t first, int64_t limit);
    void adopt(TreeNode& node, int64_t first, Result<Page> page);
    void merge(TreeNode& node, size_t first, std::span<Entry> entries);
    void fetchTotals(TreeNode& node);

    OpenSources& m_sources;
    const Badges& m_badges;
    JobRunner& m_jobs;
    std::unique_ptr<TreeNode> m_root;
    std::string m_filter;
    int m_badgesRevision = 0;
};

} // namespace tg::ui
