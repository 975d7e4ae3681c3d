#include "ui/features/sources/source_tree_model.h"

#include "ui/features/sources/tree_cells.h"
#include "ui/support/disposal.h"

namespace tg::ui {

SourceTreeModel::SourceTreeModel(OpenSources& sources, const Badges& badges, JobRunner& jobs)
    : m_sources(sources), m_badges(badges), m_jobs(jobs), m_root(std::make_unique<TreeNode>()) {
    connect(&sources, &OpenSources::added, this, [this](const Location& location) {
        Entry blank;
        auto nodes = m_root->newChildren(TreeNode::Kind::Source, {&blank, 1});
        nodes.front()->location = location;
        insert(*m_root, m_root->children.size(), std::move(nodes));
    });
    connect(&sources, &OpenSources::closed, this,
            [this](const Location& location) { remove(*m_root, sourceNode(location)->row, 1); });
    for (const auto signal : {&OpenSources::settled, &OpenSources::changed}) {
        connect(&sources, signal, this, [this](const Location& location) {
            if (TreeNode* node = sourceNode(location)) {
                refresh(*node);
                fetchTotals(*node);
                Q_EMIT dataChanged(indexOf(*node), indexOf(*node));
            }
        });
    }
    connect(&badges, &Badges::changed, this, [this](const Location& location) {
        ++m_badgesRevision;
        // A view repaints all that it shows when more than one cell changes.
        if (const TreeNode* node = sourceNode(location))
            Q_EMIT dataChanged(indexOf(*node), index(node->row, ColumnCount - 1), {BadgesRole});
    });
}

void SourceTreeModel::insert(TreeNode& parent, size_t row, TreeNode::List nodes) {
    beginInsertRows(indexOf(parent), static_cast<int>(row), static_cast<int>(row + nodes.size()) - 1);
    parent.children.insert(parent.children.begin() + static_cast<ptrdiff_t>(row),
                           std::make_move_iterator(nodes.begin()), std::make_move_iterator(nodes.end()));
    parent.renumberFrom(row);
    endInsertRows();
}

void SourceTreeModel::remove(TreeNode& parent, size_t row, size_t count) {
    if (count == 0)
        return;
    beginRemoveRows(indexOf(parent), static_cast<int>(row), static_cast<int>(row + count) - 1);
    const auto first = parent.children.begin() + static_cast<ptrdiff_t>(row);
    const auto end = first + static_cast<ptrdiff_t>(count);
    auto removed =
        std::make_shared<TreeNode::List>(std::make_move_iterator(first), std::make_move_iterator(end));
    for (const auto& node : *removed)
        node->endJobs();
    parent.children.erase(first, end);
    parent.renumberFrom(row);
    endRemoveRows();
    dispose(std::move(removed));
}

TreeNode& SourceTreeModel::nodeAt(const QModelIndex& index) const {
    return index.isValid() ? *static_cast<TreeNode*>(index.internalPointer()) : *m_root;
}

QModelIndex SourceTreeModel::indexOf(const TreeNode& node) const {
    return node.parent ? createIndex(node.row, 0, &node) : QModelIndex();
}

TreeNode* SourceTreeModel::sourceNode(const Location& location) const {
    const auto found =
        std::ranges::find(m_root->children, location, [](const auto& node) { return node->location; });
    return found != m_root->children.end() ? found->get() : nullptr;
}

SourcePtr SourceTreeModel::sourceOf(const TreeNode& node) const {
    const OpenSource* open = m_sources.find(node.location);
    return open ? open->source : nullptr;
}

Badge SourceTreeModel::badgeOf(const TreeNode& node) const {
    if (node.knownBadge.first != m_badgesRevision) {
        node.knownBadge = {m_badgesRevision, node.badgeIn(m_badges.of(node.location))};
        node.knownBadge.second.isUnscanned = !node.isScannedIn(m_badges);
    }
    return node.knownBadge.second;
}

TreeItem SourceTreeModel::shownAt(const QModelIndex& index) const {
    const TreeNode& node = nodeAt(index);
    const ArrayPtr array = node.entry.array;
    return {{node.location, sourceOf(node), array}, array ? "" : node.entry.name};
}

QModelIndex SourceTreeModel::nearest(const TreeItem& shown) const {
    const TreeNode* node = sourceNode(shown.location);
    const std::string& name = shown.array ? shown.array->name : shown.group;
    while (const TreeNode* child = node ? node->childToward(name, !shown.array) : nullptr)
        node = child;
    return node ? indexOf(*node) : QModelIndex();
}

QModelIndex SourceTreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, nodeAt(parent).children[row].get())
                                         : QModelIndex();
}

QModelIndex SourceTreeModel::parent(const QModelIndex& child) const {
    return child.isValid() ? indexOf(*nodeAt(child).parent) : QModelIndex();
}

int SourceTreeModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(nodeAt(parent).children.size());
}

bool SourceTreeModel::hasChildren(const QModelIndex& parent) const {
    return rowCount(parent) > 0 ||
           (parent.column() == 0 && nodeAt(parent).kind == TreeNode::Kind::Entry && nodeAt(parent).isGroup());
}

bool SourceTreeModel::canFetchMore(const QModelIndex& parent) const {
    // The first page only: a tree view would otherwise fetch another each time that it lays out.
    return parent.isValid() && hasChildren(parent) && !nodeAt(parent).fetching;
}

QVariant SourceTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const TreeNode& node = nodeAt(index);
    if (node.kind == TreeNode::Kind::Entry)
        return entryCell(node.entry, badgeOf(node), index.column(), role);
    if (index.column() != NameColumn)
        return {};
    if (node.kind == TreeNode::Kind::Note)
        return noteCell(node.entry.label, role);
    const OpenSource* open = m_sources.find(node.location);
    return open ? sourceCell(*open, node.entry.totals, badgeOf(node), role) : QVariant();
}

QVariant SourceTreeModel::headerData(int section, Qt::Orientation, int role) const {
    return role == Qt::DisplayRole
               ? QStringList{tr("Name"), tr("Shape"), tr("Dtype"), tr("Size")}.value(section)
               : QVariant();
}

} // namespace tg::ui
