#include "core/source/group_summary.h"
#include "core/source/lazy_listing.h"
#include "core/source/name_tree.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

namespace tg {
namespace {

using Position = NameTree::Position;

/// Describes arrays as they are wanted, and remembers those that are held.
class ArraysInUse {
public:
    explicit ArraysInUse(std::function<Array(size_t)> describe) : m_describe(std::move(describe)) {}

    Array describe(Position position) const { return m_describe(position); }

    ArrayPtr at(Position position, std::string_view name) {
        const std::scoped_lock lock(m_mutex);
        if (m_held.size() >= m_pruneAt) {
            std::erase_if(m_held, [](const auto& each) { return each.second.expired(); });
            m_pruneAt = 2 * m_held.size() + 256;
        }
        std::weak_ptr<const Array>& held = m_held[position];
        if (ArrayPtr array = held.lock())
            return array;
        const auto array = std::make_shared<Array>(m_describe(position));
        array->name = name;
        held = array;
        return array;
    }

private:
    std::function<Array(size_t)> m_describe;
    std::mutex m_mutex;
    std::unordered_map<Position, std::weak_ptr<const Array>> m_held;
    size_t m_pruneAt = 0;
};

/// Its positions run over the arrays, then the derived ones, and then the tables.
class ListedSource final : public Source {
public:
    ListedSource(Listing listing, LazyArrays lazy)
        : m_format(std::move(listing.format)), m_attributes(std::move(listing.attributes)),
          m_problems(std::move(listing.problems)), m_groupAttributes(std::move(listing.groupAttributes)),
          m_warnings(std::move(listing.warnings)), m_passedOver(std::move(listing.passedOver)),
          m_lazyCount(lazy.names.size()), m_firstDerived(m_lazyCount + listing.arrays.size()),
          m_firstTable(m_firstDerived + listing.derived.size()), m_names(std::move(lazy.names)),
          m_lazy(std::move(lazy.describe)) {
        m_byName.reserve(m_firstTable + listing.tables.size());
        for (auto position = static_cast<Position>(m_firstTable); const ArrayPtr& table : listing.tables)
            m_byName[table->name] = position++;
        std::unordered_map<std::string_view, int> copies;
        const auto claimName = [&](size_t position) {
            std::string_view& name = m_names[position];
            const auto [first, isFree] = m_byName.try_emplace(name, position);
            if (isFree)
                return;
            const std::string_view given = first->first;
            do
                name = m_newNames.emplace_back(fmt::format("{} ({})", given, ++copies[given] + 1));
            while (!m_byName.try_emplace(name, position).second);
        };
        for (size_t position = 0; position < m_lazyCount; ++position)
            claimName(position);
        const auto add = [&](const std::shared_ptr<Array>& array) {
            m_names.emplace_back(array->name);
            claimName(m_names.size() - 1);
            if (m_names.back() != array->name)
                array->name = m_names.back();
            m_arrays.push_back(array);
        };
        // They stay where they are, and share one owner: moving each would take a fifth of a long listing.
        const auto all = std::make_shared<std::vector<Array>>(std::move(listing.arrays));
        for (Array& described : *all)
            add({all, &described});
        for (Array& described : listing.derived) {
            described.isDerived = true;
            add(std::make_shared<Array>(std::move(described)));
        }
        m_arrays.insert(m_arrays.end(), listing.tables.begin(), listing.tables.end());
    }

    std::string format() const override { return m_format; }
    Attributes attributes() const override { return m_attributes; }
    std::vector<Error> problems(Job&) const override { return m_problems; }
    std::vector<Error> warnings(Job&) const override { return m_warnings; }
    FileKinds passedOver() const override { return m_passedOver; }

    Attributes attributesOf(const std::string& group, Job&) const override {
        const auto found = m_groupAttributes.find(group);
        return found != m_groupAttributes.end() ? found->second : Attributes{};
    }

    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const override {
        const NameTree& names = tree();
        const std::optional<Position> found = names.findGroup(group);
        if (!found)
            return {};
        const std::span<const NameTree::Child> all = names.groups()[*found].children;
        Page page{.total = std::ssize(all)};
        const auto rest = all.subspan(std::min(first, page.total));
        for (const NameTree::Child& child : rest.first(std::min(limit, std::ssize(rest)))) {
            const std::string name(names.nameOf(child));
            Entry entry{name, name.substr(child.labelBegin)};
            if (!child.isGroup) {
                entry.array = arrayAt(child.position);
            } else {
                entry.array = names.groups()[child.position].isTable ? find(name, job) : nullptr;
                entry.totals = totalsAt(child.position, job);
            }
            page.entries.push_back(std::move(entry));
        }
        return page;
    }

    ArrayPtr find(const std::string& name, Job&) const override {
        const auto found = m_byName.find(name);
        return found != m_byName.end() ? arrayAt(found->second) : nullptr;
    }

    void forEachArray(Job&, const std::function<bool(const ArrayPtr&)>& visit) const override {
        if (m_firstDerived == 1) {
            visit(arrayAt(0));
            return;
        }
        for (const Position position : tree().order()) {
            if (!visit(arrayAt(position)))
                return;
        }
    }

    std::vector<ArrayPtr> derivedArrays(Job&) const override {
        const auto derived = kept(m_firstDerived).first(m_firstTable - m_firstDerived);
        return {derived.begin(), derived.end()};
    }

    Totals totalsOf(const std::string& group, Job& job) const override {
        const std::optional<Position> found = tree().findGroup(group);
        return found ? totalsAt(*found, job) : Totals{};
    }

    Page search(const std::string& text, int64_t limit, Job& job) const override {
        Page page;
        for (const Position position : tree().order()) {
            job.checkCancelled();
            if (const std::string_view name = m_names[position];
                containsIgnoringCase(name, text) && page.total++ < limit)
                page.entries.push_back({std::string(name), std::string(name), arrayAt(position)});
        }
        return page;
    }

private:
    std::span<const ArrayPtr> kept(size_t from) const {
        return std::span(m_arrays).subspan(from - m_lazyCount);
    }

    ArrayPtr arrayAt(Position position) const {
        return position < m_lazyCount ? m_lazy.at(position, m_names[position]) : kept(position).front();
    }

    /// Made on first use, as a command that names its array never asks for it.
    const NameTree& tree() const {
        const std::scoped_lock lock(m_treeMutex);
        if (!m_tree) {
            std::vector<std::string_view> tables;
            for (const ArrayPtr& table : kept(m_firstTable))
                tables.emplace_back(table->name);
            if (std::ranges::any_of(kept(m_firstDerived).first(m_firstTable - m_firstDerived), &Array::table))
                tables.emplace_back();
            std::vector<std::string_view> described;
            for (const auto& [group, attributes] : m_groupAttributes) {
                if (!attributes.empty())
                    described.emplace_back(group);
            }
            m_tree.emplace(m_names, m_firstDerived, tables, described);
        }
        return *m_tree;
    }

    Totals totalsAt(Position group, Job& job) const {
        const std::deque<NameTree::Group>& groups = tree().groups();
        const std::scoped_lock lock(m_totalsMutex);
        if (m_totals.empty()) {
            std::vector<Totals> totals(groups.size());
            // Backwards, since a group comes after its parent.
            for (size_t each = groups.size(); each-- > 0;) {
                for (const NameTree::Child& child : groups[each].children) {
                    job.checkCancelled();
                    if (child.isGroup)
                        totals[each] = sumOf(totals[each], totals[child.position]);
                    else if (child.position < m_lazyCount)
                        totals[each].add(m_lazy.describe(child.position));
                    else if (child.position < m_firstDerived)
                        totals[each].add(*kept(child.position).front());
                }
            }
            m_totals = std::move(totals);
        }
        return m_totals[group];
    }

    std::string m_format;
    Attributes m_attributes;
    std::vector<Error> m_problems;
    std::map<std::string, Attributes> m_groupAttributes;
    std::vector<Error> m_warnings;
    FileKinds m_passedOver;
    size_t m_lazyCount;
    size_t m_firstDerived;
    size_t m_firstTable;
    /// Of all but the tables.
    std::vector<std::string_view> m_names;
    /// For arrays whose own were taken.
    std::deque<std::string> m_newNames;
    mutable ArraysInUse m_lazy;
    /// Those that follow the lazy ones.
    std::vector<ArrayPtr> m_arrays;
    /// Its nodes lie together, and are freed at once.
    std::pmr::monotonic_buffer_resource m_nodes;
    std::pmr::unordered_map<std::string_view, Position> m_byName{&m_nodes};
    mutable std::mutex m_treeMutex;
    mutable std::optional<NameTree> m_tree;
    mutable std::mutex m_totalsMutex;
    mutable std::vector<Totals> m_totals;
};

} // namespace

SourcePtr listedSource(Listing listing) {
    return std::make_shared<ListedSource>(std::move(listing), LazyArrays{});
}

SourcePtr listedSource(Listing listing, LazyArrays arrays) {
    // Results are remembered by an array's pointer, which is worth the memory up to here.
    constexpr size_t mostKept = 20'000;
    if (arrays.names.size() > mostKept)
        return std::make_shared<ListedSource>(std::move(listing), std::move(arrays));
    listing.arrays.reserve(arrays.names.size());
    for (size_t position = 0; position < arrays.names.size(); ++position)
        listing.arrays.push_back(arrays.describe(position));
    return listedSource(std::move(listing));
}

} // namespace tg
