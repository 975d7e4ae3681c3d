#pragma once

#include "ui/features/sources/source_tree_model.h"

class QItemSelectionModel;

namespace tg::ui {

/// The arrays that the selected rows stand for, fetched or not. A row for more stands for the rest
/// of its group, and a group for all that is below it, unless some of that is selected itself.
class TreeSelection : public QObject {
public:
    TreeSelection(const SourceTreeModel& model, const QItemSelectionModel& selection, JobRunner& jobs);

    /// Groups are listed in the background. Until that has ended this is empty, and never a part.
    std::vector<SourcedArray> arrays() const;

private:
    /// An array, or else the children of `group` from the `first` on.
    struct Pick {
        ArrayPtr array;
        SourcePtr source;
        std::string group;
        int64_t first = 0;
        std::string filter;

        void addTo(std::vector<SourcedArray>& arrays, Job& job) const;
        bool operator==(const Pick&) const = default;
    };

    std::vector<Pick> picks() const;
    void listGroups();

    const SourceTreeModel& m_model;
    const QItemSelectionModel& m_selection;
    QTimer m_soon;
    LatestJob m_listing;
    std::vector<Pick> m_listedPicks;
    std::vector<SourcedArray> m_listed;
};

} // namespace tg::ui
