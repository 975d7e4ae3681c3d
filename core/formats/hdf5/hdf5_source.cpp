#include "core/formats/hdf5/files.h"
#include "core/formats/hdf5/growing_file.h"
#include "core/formats/hdf5/hdf5.h"
#include "core/formats/hdf5/node.h"
#include "core/formats/hdf5/superblock.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <set>

namespace tg::hdf5 {
namespace {

using Visit = std::function<bool(const ArrayPtr&)>;

bool isTable(const Node& node) {
    return node.array && node.array->table();
}

/// Stands for the contents of a group whose links are damaged, so that it spoils only itself. Else null.
ArrayPtr faultOf(const Node& group, Job& job) {
    const auto outcome = attempt([&] { group.links(job); });
    if (outcome)
        return nullptr;
    if (group.name.empty() || !outcome.error().isDamage())
        throw outcome.error();
    return std::make_shared<const Array>(
        Array{.name = group.name, .layout = Unreadable{outcome.error(), "group"}});
}

/// They follow a group's links: the root's own, and then those of each member.
std::vector<ArrayPtr> longAttributesIn(const Node& group, Job& job) {
    std::vector<ArrayPtr> arrays = group.name.empty() ? group.longAttributes : std::vector<ArrayPtr>();
    for (const Node* child : group.children(group.links(job), job))
        std::ranges::copy(child->longAttributes, std::back_inserter(arrays));
    return arrays;
}

/// Visits the arrays below a node. Each group is entered once, however many links lead to it.
class Walk {
public:
    /// From the root, hard links reach all that soft ones do.
    Walk(Job& job, const Visit& visit, bool isFromRoot)
        : m_job(job), m_visit(visit), m_isFromRoot(isFromRoot) {}

    /// False once the visitor has had enough.
    bool through(const Node& node) {
        if (node.array)
            return isTable(node)
                       ? std::ranges::all_of(node.array->table()->columns, m_visit, &Table::Column::values)
                       : m_visit(node.array);
        if (!m_entered.insert(node.identity).second)
            return true;
        if (const ArrayPtr fault = faultOf(node, m_job))
            return m_visit(fault);
        // A visitor that wants only the first few should not pay for many.
        size_t batch = 8;
        for (std::span rest = node.links(m_job); !rest.empty(); batch = std::min<size_t>(2 * batch, 256)) {
            const std::span some = rest.first(std::min(batch, rest.size()));
            rest = rest.subspan(some.size());
            for (const Node* child : node.children(some, m_job)) {
                if ((child->array || !child->isAlias || !m_isFromRoot) && !through(*child))
                    return false;
            }
        }
        return std::ranges::all_of(longAttributesIn(node, m_job), m_visit);
    }

private:
    Job& m_job;
    const Visit& m_visit;
    bool m_isFromRoot;
    std::set<decltype(Node::identity)> m_entered;
};

template <typename T> std::span<const T> pageOf(const std::vector<T>& all, int64_t first, int64_t limit) {
    const std::span rest = std::span(all).subspan(std::min(first, std::ssize(all)));
    return rest.first(std::min(limit, std::ssize(rest)));
}

class Hdf5Source final : public Source {
public:
    Hdf5Source(const FilesPtr& files, bool isMatlab, Job& job) : m_root(Node::root(files, isMatlab, job)) {
        if (hasBinaryUserBlock(*files->root().bytes, job))
            m_problems.emplace_back(ErrorKind::Unsupported,
                                    "binary data comes before its HDF5 data, and is not shown");
        if (!files->isSwmr() && goesOnAfter(*files->root().bytes, files->statedSize(), job))
            m_problems.emplace_back(
                ErrorKind::Unsupported,
                fmt::format("its HDF5 data ends at offset {}, and the bytes after that are not shown",
                            files->statedSize()));
    }

    std::string format() const override { return "hdf5"; }
    Attributes attributes() const override { return m_root->attributes; }
    std::vector<Error> problems(Job&) const override { return m_problems; }

    Attributes attributesOf(const std::string& group, Job& job) const override {
        const Node* node = nodeAt(group, job);
        return node ? node->attributes : Attributes{};
    }

    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const override {
        const Node* node = nodeAt(group, job);
        if (!node)
            return {};
        Page page;
        if (isTable(*node)) {
            page.total = node->array->shape.back();
            for (const auto& [label, values] : pageOf(node->array->table()->columns, first, limit))
                page.entries.push_back({values->name, label, values});
            return page;
        }
        if (const ArrayPtr fault = faultOf(*node, job))
            return {std::vector<Entry>(first == 0 ? 1 : 0, {fault->name, "(contents)", fault}), 1};
        const std::vector<Link>& links = node->links(job);
        if (!links.empty())
            countShowing(*node);
        page.total = std::ssize(links);
        for (const Node* child : node->children(pageOf(links, first, limit), job))
            page.entries.push_back({child->name, child->label, child->array});
        // They are known only once every member has been opened.
        if (first + std::ssize(page.entries) >= page.total) {
            const std::vector<ArrayPtr> more = longAttributesIn(*node, job);
            for (const ArrayPtr& array :
                 pageOf(more, std::max<int64_t>(0, first - page.total), limit - std::ssize(page.entries)))
                page.entries.push_back(
                    {array->name, array->name.substr(node->name.empty() ? 0 : node->name.size() + 1), array});
            page.total += std::ssize(more);
        }
        return page;
    }

    ArrayPtr find(const std::string& name, Job& job) const override {
        const ArrayPtr array = findDataset(name, job);
        return array ? array : findAttribute(name, job);
    }

    void forEachArray(Job& job, const Visit& visit) const override {
        Walk(job, visit, true).through(*m_root);
    }

    Totals totalsOf(const std::string& group, Job& job) const override {
        Totals totals;
        const Visit add = [&](const ArrayPtr& array) {
            totals.add(*array);
            return true;
        };
        if (const Node* node = nodeAt(group, job))
            Walk(job, add, node == m_root.get()).through(*node);
        return totals;
    }

private:
    ArrayPtr findDataset(const std::string& name, Job& job) const {
        const auto [node, rest] = follow(name, job);
        // What made a group unreadable is the answer for all that should lie in it, too.
        if (!node->array || rest.empty() || (node->array->problem() && !node->identity.first))
            return node->array;
        for (const auto& [label, values] :
             isTable(*node) ? node->array->table()->columns : std::vector<Table::Column>()) {
            if (values->name == node->name + rest)
                return values;
        }
        return nullptr;
    }

    ArrayPtr findAttribute(const std::string& name, Job& job) const {
        for (size_t mark = name.find('@'); mark != name.npos; mark = name.find('@', mark + 1)) {
            const Node* owner = nodeAt(name.substr(0, mark), job);
            for (const ArrayPtr& array : owner ? owner->longAttributes : std::vector<ArrayPtr>()) {
                if (array->name == owner->name + name.substr(mark))
                    return array;
            }
        }
        return nullptr;
    }

    /// As far as the name leads, and what is left of it. As in HDF5, spare slashes mean nothing.
    std::pair<const Node*, std::string> follow(std::string_view name, Job& job) const {
        const Node* node = m_root.get();
        while (true) {
            const size_t begin = name.find_first_not_of('/');
            if (begin == std::string_view::npos)
                return {node, ""};
            const size_t end = std::min(name.find('/', begin), name.size());
            const Node* child = node->child(std::string(name.substr(begin, end - begin)), job);
            if (!child)
                return {node, std::string(name)};
            node = child;
            name.remove_prefix(end);
        }
    }

    const Node* nodeAt(const std::string& name, Job& job) const {
        const auto [node, rest] = follow(name, job);
        return rest.empty() ? node : nullptr;
    }

    /// A few groups that each link twice to the next have more paths than could ever be walked.
    void countShowing(const Node& group) const {
        constexpr size_t mostRepeats = 100'000;
        const std::scoped_lock lock(m_mutex);
        if (m_firstShown.try_emplace(group.identity, &group).first->second == &group)
            return;
        if (m_repeats.size() >= mostRepeats && !m_repeats.contains(&group))
            fail(ErrorKind::OverLimit,
                 "links lead to the same groups by more than the limit of {} other paths",
                 formatCount(mostRepeats));
        m_repeats.insert(&group);
    }

    std::unique_ptr<const Node> m_root;
    std::vector<Error> m_problems;
    mutable std::mutex m_mutex;
    mutable std::map<decltype(Node::identity), const Node*> m_firstShown;
    mutable std::set<const Node*> m_repeats;
};

SourcePtr open(const Input& input, Job& job) {
    const auto files = std::make_shared<const Files>(input, job);
    protectLinkedFiles(files);
    return std::make_shared<Hdf5Source>(files, hasMatlabHeader(input.head), job);
}

/// Looking at it in the usual way would fail as soon as its writer adds to it.
SourcePtr openIfGrowing(const Input& input, Job& job) {
    return whileWrittenWithSwmr(input.file.bytes, job) ? open(input, job) : nullptr;
}

bool showsSignature(const Input& input, Job&) {
    constexpr size_t smallestUserBlock = 512;
    return input.head.starts_with(signature) ||
           input.head.find(signature, smallestUserBlock) == smallestUserBlock;
}

bool hidesSignature(const Input& input, Job& job) {
    const auto found = attempt([&] { return input.file.bytes && findSuperblock(*input.file.bytes, job); });
    job.checkCancelled();
    return found && *found;
}

} // namespace
} // namespace tg::hdf5

namespace tg {

const Format hdf5Format{
    .recognises = hdf5::showsSignature, .open = hdf5::open, .openByName = hdf5::openIfGrowing};
const Format hdf5AfterUserBlockFormat{hdf5::hidesSignature, hdf5::open};

} // namespace tg
