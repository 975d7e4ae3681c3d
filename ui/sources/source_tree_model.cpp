#include "ui/sources/source_tree_model.h"

#include "core/array/text.h"
#include "ui/sources/tree_cells.h"
#include "ui/support/text.h"

#include <set>

namespace tg::ui {
namespace {
constexpr int64_t pageSize = 500;
}

struct SourceTreeModel::Node {
    enum class Kind { Source, Entry, Note };

    Kind kind = Kind::Source;
    QString location;
    Entry entry; ///< A note has only its label.
    Node* parent = nullptr;
    int row = 0;
    std::vector<std::unique_ptr<Node>> children;
    int64_t total = 0;
    std::unique_ptr<LatestJob> fetching; ///< Null until its children are wanted.
    bool isStale = false;                ///< The source changed during the fetch.

    bool isGroup() const { return kind != Kind::Note && !entry.array; }
    /// Its children, without a note at their end.
    size_t fetched() const {
        return children.size() - (!children.empty() && children.back()->kind == Kind::Note ? 1 : 0);
    }
    void renumberFrom(size_t first) {
        for (size_t i = first; i < children.size(); ++i)
            children[i]->row = static_cast<int>(i);
    }
    std::vector<std::unique_ptr<Node>> newChildren(Kind childKind, std::span<const Entry> entries) {
        std::vector<std::unique_ptr<Node>> nodes;
        for (const Entry& child : entries)
            nodes.push_back(std::make_unique<Node>(Node{childKind, location, child, this}));
        return nodes;
    }
};

SourceTreeModel::SourceTreeModel(OpenSources& sources, JobRunner& jobs)
    : m_sources(sources), m_jobs(jobs), m_root(std::make_unique<Node>()) {
    connect(&sources, &OpenSources::added, this, [this](const QString& location) {
        auto nodes = m_root->newChildren(Node::Kind::Source, std::array{Entry{}});
        nodes.front()->location = location;
        insert(*m_root, m_root->children.size(), std::move(nodes));
    });
    connect(&sources, &OpenSources::closed, this,
            [this](const QString& location) { remove(*m_root, sourceNode(location)->row, 1); });
    for (const auto signal : {&OpenSources::settled, &OpenSources::changed}) {
        connect(&sources, signal, this, [this](const QString& location) {
            if (Node* node = sourceNode(location)) {
                refresh(*node);
                Q_EMIT dataChanged(indexOf(*node), indexOf(*node));
            }
        });
    }
}

SourceTreeModel::~SourceTreeModel() = default;

void SourceTreeModel::setFilter(const QString& text) {
    m_filter = text.trimmed().toStdString();
    for (const auto& node : m_root->children)
        fetch(*node, 0, pageSize);
}

void SourceTreeModel::fetchIfPlaceholder(const QModelIndex& index) {
    if (const Node& note = nodeAt(index); note.kind == Node::Kind::Note) {
        Node& group = *note.parent;
        const auto fetched = static_cast<int64_t>(group.fetched());
        if (fetched < group.total && !group.fetching->isRunning())
            fetch(group, m_filter.empty() ? fetched : 0, m_filter.empty() ? pageSize : 2 * fetched);
    }
}

void SourceTreeModel::fetch(Node& node, int64_t first, int64_t limit) {
    if (!node.fetching)
        node.fetching = std::make_unique<LatestJob>(m_jobs);
    const OpenSource* open = m_sources.find(node.location);
    if (!open || !open->source) {
        node.fetching->cancel();
        remove(node, 0, node.children.size());
        return;
    }
    const auto work = [source = open->source, group = node.entry.name, filter = m_filter, first,
                       limit](Job& job) {
        return filter.empty() ? source->children(group, first, limit, job)
                              : source->search(filter, limit, job);
    };
    node.fetching->start({}, work, [this, &node, first](Result<Page> page) {
        remove(node, node.fetched(), node.children.size() - node.fetched());
        if (page)
            merge(node, first, *page);
        node.total = page ? page->total : 0;
        const int64_t more = node.total - std::ssize(node.children);
        Entry note{.label = page ? "" : page.error().message()};
        if (page && (more > 0 || node.children.empty()))
            note.label =
                more > 0 ? formatCount(more) + " more…" : (m_filter.empty() ? "no arrays" : "no match");
        if (!note.label.empty())
            insert(node, node.children.size(), node.newChildren(Node::Kind::Note, {&note, 1}));
        if (std::exchange(node.isStale, false))
            refresh(node);
    });
}

void SourceTreeModel::refresh(Node& node) {
    // Starting again on every change would starve a slow fetch of a source that keeps growing.
    if (node.fetching && node.fetching->isRunning())
        node.isStale = true;
    else
        fetch(node, 0, std::max(pageSize, static_cast<int64_t>(node.fetched())));
    for (const auto& child : node.children) {
        if (child->fetching)
            refresh(*child);
    }
}

/// Rows that are still there stay, and with them their selection and open groups.
void SourceTreeModel::merge(Node& node, size_t first, const Page& page) {
    using Key = std::tuple<std::string_view, std::string_view, bool>;
    const auto keyOf = [](const Entry& entry) { return Key(entry.name, entry.label, !entry.array); };
    std::set<Key> wanted;
    for (const Entry& entry : page.entries)
        wanted.insert(keyOf(entry));
    for (size_t end = node.children.size(); end > first;) {
        size_t begin = end;
        while (begin > first && !wanted.contains(keyOf(node.children[begin - 1]->entry)))
            --begin;
        remove(node, begin, end - begin);
        end = begin > first ? begin - 1 : first;
    }
    size_t row = first;
    for (std::span rest(page.entries); !rest.empty();) {
        const auto isNextRow = [&](const Entry& entry) {
            return row < node.children.size() && keyOf(entry) == keyOf(node.children[row]->entry);
        };
        const size_t fresh = std::ranges::find_if(rest, isNextRow) - rest.begin();
        if (fresh > 0)
            insert(node, row, node.newChildren(Node::Kind::Entry, rest.first(fresh)));
        else
            node.children[row]->entry = rest.front();
        row += std::max<size_t>(fresh, 1);
        rest = rest.subspan(std::max<size_t>(fresh, 1));
    }
    remove(node, row, node.children.size() - row);
    if (row > first)
        Q_EMIT dataChanged(index(static_cast<int>(first), 0, indexOf(node)),
                           index(static_cast<int>(row) - 1, ColumnCount - 1, indexOf(node)));
}

void SourceTreeModel::insert(Node& parent, size_t row, std::vector<std::unique_ptr<Node>> nodes) {
    beginInsertRows(indexOf(parent), static_cast<int>(row), static_cast<int>(row + nodes.size()) - 1);
    parent.children.insert(parent.children.begin() + static_cast<ptrdiff_t>(row),
                           std::make_move_iterator(nodes.begin()), std::make_move_iterator(nodes.end()));
    parent.renumberFrom(row);
    endInsertRows();
}

void SourceTreeModel::remove(Node& parent, size_t row, size_t count) {
    if (count == 0)
        return;
    beginRemoveRows(indexOf(parent), static_cast<int>(row), static_cast<int>(row + count) - 1);
    const auto first = parent.children.begin() + static_cast<ptrdiff_t>(row);
    parent.children.erase(first, first + static_cast<ptrdiff_t>(count));
    parent.renumberFrom(row);
    endRemoveRows();
}

SourceTreeModel::Node& SourceTreeModel::nodeAt(const QModelIndex& index) const {
    return index.isValid() ? *static_cast<Node*>(index.internalPointer()) : *m_root;
}

QModelIndex SourceTreeModel::indexOf(const Node& node) const {
    return node.parent ? createIndex(node.row, 0, &node) : QModelIndex();
}

SourceTreeModel::Node* SourceTreeModel::sourceNode(const QString& location) const {
    const auto found =
        std::ranges::find(m_root->children, location, [](const auto& node) { return node->location; });
    return found != m_root->children.end() ? found->get() : nullptr;
}

Shown SourceTreeModel::shownAt(const QModelIndex& index) const {
    const Node& node = nodeAt(index);
    const OpenSource* open = m_sources.find(node.location);
    return {node.location, open ? open->source : nullptr, node.entry.array};
}

QModelIndex SourceTreeModel::nearest(const QString& location, const std::string& name) const {
    const Node* node = sourceNode(location);
    const auto isOnTheWay = [&](const std::unique_ptr<Node>& child) {
        return child->isGroup() ? name.starts_with(child->entry.name + "/")
                                : child->entry.array && child->entry.name == name;
    };
    while (node) {
        const auto child = std::ranges::find_if(node->children, isOnTheWay);
        if (child == node->children.end())
            return indexOf(*node);
        node = child->get();
    }
    return {};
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
           (parent.column() == 0 && nodeAt(parent).kind == Node::Kind::Entry && nodeAt(parent).isGroup());
}

bool SourceTreeModel::canFetchMore(const QModelIndex& parent) const {
    // The first page only: a tree view would otherwise fetch another each time that it lays out.
    return parent.isValid() && hasChildren(parent) && !nodeAt(parent).fetching;
}

void SourceTreeModel::fetchMore(const QModelIndex& parent) {
    if (canFetchMore(parent))
        fetch(nodeAt(parent), 0, pageSize);
}

QVariant SourceTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Node& node = nodeAt(index);
    if (node.kind == Node::Kind::Entry)
        return entryCell(node.entry, index.column(), role);
    if (index.column() != NameColumn)
        return {};
    if (node.kind == Node::Kind::Note)
        return noteCell(node.entry.label, role);
    const OpenSource* open = m_sources.find(node.location);
    return open ? sourceCell(*open, role) : QVariant();
}

QVariant SourceTreeModel::headerData(int section, Qt::Orientation, int role) const {
    return role == Qt::DisplayRole
               ? QStringList{tr("Name"), tr("Shape"), tr("Dtype"), tr("Size")}.value(section)
               : QVariant();
}

} // namespace tg::ui
