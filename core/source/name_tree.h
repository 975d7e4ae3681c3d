#pragma once

#include "core/source/source.h"
#include "core/source/text_budget.h"

#include <unordered_map>

namespace tg {

/// Arrays grouped by their names: on slashes always, and on dots where that gathers several. A group
/// that holds dotted or numbered names is in natural order; any other keeps the order given.
class NameTree {
public:
    /// Each of `tables` is named as the group of its fields. `derived` arrays come first in their groups, and
    /// count for nothing. `moreGroups` appear even if they hold no array.
    NameTree(const std::vector<ArrayPtr>& arrays, const std::vector<ArrayPtr>& tables,
             const std::vector<ArrayPtr>& derived, const std::vector<std::string>& moreGroups);

    /// Empty if there is no such group. The root is "".
    const std::vector<Entry>& children(const std::string& group) const;
    Totals totalsOf(const std::string& group) const;
    /// All of them, in the order of the tree.
    const std::vector<ArrayPtr>& arrays() const { return m_arrays; }

private:
    struct Dotted {
        ArrayPtr array;
        std::vector<size_t> dots;
    };
    struct Group {
        std::vector<Entry> children;
        /// Arrays that wait to be grouped on their dots, until all groups on slashes are known.
        std::vector<Dotted> dotted;
        Totals totals;
        ArrayPtr table;
        bool hasDottedNames = false;
    };

    std::pair<Group*, size_t> parentOf(const std::string& name);
    void addGroup(const std::string& name);
    void nest(Group& into, std::vector<Dotted> arrays, size_t labelBegin, size_t depth);
    void finish(Group& group);

    std::unordered_map<std::string, Group> m_groups;
    Group& m_root;
    TextBudget m_groupNames{"the names of its groups"};
    std::vector<ArrayPtr> m_arrays;
};

} // namespace tg
