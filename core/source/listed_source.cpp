#include "core/source/listed_source.h"

#include "core/source/name_tree.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

namespace tg {
namespace {

class ListedSource final : public Source {
public:
    explicit ListedSource(Listing listing)
        : m_format(std::move(listing.format)), m_attributes(std::move(listing.attributes)),
          m_problems(std::move(listing.problems)), m_groupAttributes(std::move(listing.groupAttributes)),
          m_tables(std::move(listing.tables)), m_warnings(std::move(listing.warnings)),
          m_passedOver(std::move(listing.passedOver)) {
        m_byName.reserve(m_tables.size() + listing.arrays.size());
        m_arrays.reserve(listing.arrays.size());
        for (const ArrayPtr& table : m_tables)
            m_byName[table->name] = table;
        std::unordered_map<std::string, int> copies;
        const auto name = [&](const std::shared_ptr<Array>& array) {
            if (m_byName.try_emplace(array->name, array).second)
                return;
            const std::string given = array->name;
            while (!m_byName.try_emplace(array->name, array).second)
                array->name = fmt::format("{} ({})", given, ++copies[given] + 1);
        };
        // They stay where they are, and share one owner: moving each would take a fifth of a long listing.
        const auto all = std::make_shared<std::vector<Array>>(std::move(listing.arrays));
        for (Array& described : *all) {
            const std::shared_ptr<Array> array(all, &described);
            name(array);
            m_arrays.push_back(array);
        }
        for (Array& described : listing.derived) {
            described.isDerived = true;
            const auto array = std::make_shared<Array>(std::move(described));
            name(array);
            m_derived.push_back(array);
        }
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

    Page children(const std::string& group, int64_t first, int64_t limit, Job&) const override {
        const std::vector<Entry>& all = tree().children(group);
        const auto begin = all.begin() + std::min(first, std::ssize(all));
        return {{begin, begin + std::min(limit, all.end() - begin)}, std::ssize(all)};
    }

    ArrayPtr find(const std::string& name, Job&) const override {
        const auto found = m_byName.find(name);
        return found != m_byName.end() ? found->second : nullptr;
    }

    void forEachArray(Job&, const std::function<bool(const ArrayPtr&)>& visit) const override {
        for (const ArrayPtr& array : m_arrays.size() > 1 ? tree().arrays() : m_arrays) {
            if (!visit(array))
                return;
        }
    }

    std::vector<ArrayPtr> derivedArrays(Job&) const override { return m_derived; }
    Totals totalsOf(const std::string& group, Job&) const override { return tree().totalsOf(group); }

    Page search(const std::string& text, int64_t limit, Job& job) const override {
        Page page;
        for (const ArrayPtr& array : tree().arrays()) {
            job.checkCancelled();
            if (containsIgnoringCase(array->name, text) && page.total++ < limit)
                page.entries.push_back({array->name, array->name, array});
        }
        return page;
    }

private:
    /// Made on first use, as a command that names its array never asks for it.
    const NameTree& tree() const {
        const std::scoped_lock lock(m_mutex);
        if (!m_tree) {
            std::vector<std::string> described;
            for (const auto& [group, attributes] : m_groupAttributes) {
                if (!attributes.empty())
                    described.push_back(group);
            }
            m_tree.emplace(m_arrays, m_tables, m_derived, described);
        }
        return *m_tree;
    }

    std::string m_format;
    Attributes m_attributes;
    std::vector<Error> m_problems;
    std::map<std::string, Attributes> m_groupAttributes;
    std::vector<ArrayPtr> m_tables;
    std::vector<Error> m_warnings;
    FileKinds m_passedOver;
    std::vector<ArrayPtr> m_arrays;
    std::vector<ArrayPtr> m_derived;
    /// Its keys are the arrays' own names. Its nodes lie together, and are freed at once.
    std::pmr::monotonic_buffer_resource m_nodes;
    std::pmr::unordered_map<std::string_view, ArrayPtr> m_byName{&m_nodes};
    mutable std::mutex m_mutex;
    mutable std::optional<NameTree> m_tree;
};

} // namespace

SourcePtr listedSource(Listing listing) {
    return std::make_shared<ListedSource>(std::move(listing));
}

} // namespace tg
