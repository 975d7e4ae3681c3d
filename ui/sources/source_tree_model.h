#pragma once

#include "ui/shown.h"
#include "ui/sources/open_sources.h"

#include <QAbstractItemModel>

namespace tg::ui {

/// The open sources and their arrays. Children come a page at a time, from the background; where
/// there are more, a last row stands for them.
class SourceTreeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Column { NameColumn, ShapeColumn, TypeColumn, SizeColumn, ColumnCount };

    SourceTreeModel(OpenSources& sources, JobRunner& jobs);
    ~SourceTreeModel() override;

    /// While there is text, each source lists the arrays that match it, by their full names.
    void setFilter(const QString& text);
    /// If `index` is the row that stands for more, fetches the next page.
    void fetchIfPlaceholder(const QModelIndex& index);

    /// `array` is null unless the row is one.
    Shown shownAt(const QModelIndex& index) const;
    /// The deepest row, of those fetched so far, on the way to an array.
    QModelIndex nearest(const QString& location, const std::string& name) const;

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
    struct Node;

    Node& nodeAt(const QModelIndex& index) const;
    QModelIndex indexOf(const Node& node) const;
    Node* sourceNode(const QString& location) const;
    void fetch(Node& node, int64_t first, int64_t limit);
    void refresh(Node& node);
    void merge(Node& node, size_t first, const Page& page);
    void insert(Node& parent, size_t row, std::vector<std::unique_ptr<Node>> nodes);
    void remove(Node& parent, size_t row, size_t count);

    OpenSources& m_sources;
    JobRunner& m_jobs;
    std::unique_ptr<Node> m_root;
    std::string m_filter;
};

} // namespace tg::ui
