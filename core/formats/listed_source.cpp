#include "core/formats/listed_source.h"

#include "core/array/limits.h"

#include <algorithm>
#include <unordered_map>

namespace tg {
namespace {

class ListedSource final : public Source {
public:
    explicit ListedSource(Listing listing)
        : m_format(std::move(listing.format)), m_attributes(std::move(listing.attributes)),
          m_problems(std::move(listing.problems)), m_groupAttributes(std::move(listing.groupAttributes)) {
        for (const ArrayPtr& table : listing.tables)
            m_byName[table->name] = table;
        m_groups.try_emplace("");
        std::unordered_map<std::string, int> copies;
        for (Array& array : listing.arrays) {
            for (const std::string given = array.name; m_byName.contains(array.name);)
                array.name = fmt::format("{} ({})", given, ++copies[given] + 1);
            add(std::make_shared<const Array>(std::move(array)));
        }
    }

    std::string format() const override { return m_format; }
    Fields attributes() const override { return m_attributes; }
    std::vector<Error> problems(Job&) const override { return m_problems; }

    Fields attributesOf(const std::string& group, Job&) const override {
        const auto found = m_groupAttributes.find(group);
        return found != m_groupAttributes.end() ? found->second : Fields{};
    }

    Page children(const std::string& group, int64_t first, int64_t limit, Job&) const override {
        const auto found = m_groups.find(group);
        if (found == m_groups.end())
            return {};
        const std::vector<Entry>& all = found->second;
        const auto begin = all.begin() + std::min(first, std::ssize(all));
        return {{begin, begin + std::min(limit, all.end() - begin)}, std::ssize(all)};
    }

    ArrayPtr find(const std::string& name, Job&) const override {
        const auto found = m_byName.find(name);
        return found != m_byName.end() ? found->second : nullptr;
    }

    void forEachArray(Job&, const std::function<bool(const ArrayPtr&)>& visit) const override {
        for (const ArrayPtr& array : m_arrays) {
            if (!visit(array))
                return;
        }
    }

private:
    void add(const ArrayPtr& array) {
        m_arrays.push_back(array);
        m_byName[array->name] = array;
        const std::string& name = array->name;
        std::string parent;
        size_t begin = 0;
        for (int depth = 0; depth < limits::nesting; ++depth) {
            // Searching from the second character keeps a part from being empty.
            const size_t slash = name.find('/', begin + 1);
            if (slash == std::string::npos || slash + 1 == name.size())
                break;
            std::string group = name.substr(0, slash);
            if (m_groups.try_emplace(group).second)
                m_groups[parent].push_back({group, name.substr(begin, slash - begin), nullptr});
            parent = std::move(group);
            begin = slash + 1;
        }
        m_groups[parent].push_back({name, name.substr(begin), array});
    }

    std::string m_format;
    Fields m_attributes;
    std::vector<Error> m_problems;
    std::map<std::string, Fields> m_groupAttributes;
    std::vector<ArrayPtr> m_arrays;
    std::unordered_map<std::string, ArrayPtr> m_byName;
    std::unordered_map<std::string, std::vector<Entry>> m_groups;
};

} // namespace

SourcePtr listedSource(Listing listing) {
    return std::make_shared<ListedSource>(std::move(listing));
}

} // namespace tg
