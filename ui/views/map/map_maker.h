#pragma once

#include "core/samples/map/watched_map.h"
#include "ui/views/map/map_plan.h"

namespace tg::ui {

/// Makes one map at a time, whatever is on show, and keeps the last few until their sources close.
class MapMaker : public QObject {
    Q_OBJECT

public:
    struct Map {
        enum class State { UnderWay, Stopped, Ended };

        MapKey key;
        State state = State::UnderWay;
        /// Its cloud is null until there is something to see.
        WatchedMap drawn;
        /// How many clouds of all samples it has had. The first of a UMAP has the principal components.
        int64_t steps = 0;
        std::vector<std::string> emptyColumns;
        std::optional<Error> problem;
    };

    MapMaker(JobRunner& jobs, OpenSources& sources);

    /// Null if there is none.
    const Map* find(const MapKey& key) const;
    /// In the place of the one under way, and of any that has its key.
    void start(const MapPlan& plan);
    /// Keeps what there is of the one under way.
    void stop();

Q_SIGNALS:
    void changed();

private:
    void makeRoom(const MapKey& key);
    void sourceClosed(const Location& location);

    JobRunner& m_jobs;
    /// The newest first. Only that one may be under way.
    std::list<std::shared_ptr<Map>> m_maps;
    LatestJob m_making;
};

} // namespace tg::ui
