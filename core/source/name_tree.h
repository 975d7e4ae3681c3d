#pragma once

#include "core/source/source.h"
#include "core/source/text_budget.h"

#include <unordered_map>

namespace tg {

/// Arrays grouped by their names: on slashes always, and on dots where that gathers several. A group
/// that holds dotted or numbered names is in natural order; any other keeps the order given.
class NameTree {
public:
    /// Each of `tables` is named as the group of its fields. `moreGroups` appear even if they hold no array.
    NameTree(const std::vector<ArrayPtr>& arrays, const std::vector<ArrayPtr>& tables,
             const std::vector<std::string>& moreGroups);

    /// Empty if there is no such group. The root is "".
    const std::vector<Entry>& children(const std::string& group) const;
    Totals totalsOf(const std::string& group) const;
    /// All of them, in the order of the tree.
    const std::vector<ArrayPtr>& arrays() const { return m_arrays; }

private:
    struct Group {
        std::vector<Entry> children;
        Totals totals;
        ArrayPtr table;
        bool hasDottedNames = false;
    };
    struct Dotted {
        ArrayPtr array;
        std::vector<size_t> dots;
    };

    void place(const std::string& name, const ArrayPtr& array);
    void groupOnDots(Group& group);
    void nest(Group& into, std::vector<Dotted> arrays, size_t labelBegin, size_t depth);
    void finish(Group& group);

    std::unordered_map<std::string, Group> m_groups;
    TextBudget m_groupNames{"the names of its groups"};
    std::vector<ArrayPtr> m_arrays;
};

} // namespace tg
