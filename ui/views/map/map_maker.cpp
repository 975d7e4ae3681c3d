#include "ui/views/map/map_maker.h"

#include "core/samples/map/numeric_columns.h"
#include "core/work/handover.h"

namespace tg::ui {

MapMaker::MapMaker(JobRunner& jobs, OpenSources& sources) : m_jobs(jobs), m_making(jobs) {
    connect(&sources, &OpenSources::closed, this, &MapMaker::sourceClosed);
}

const MapMaker::Map* MapMaker::find(const MapKey& key) const {
    const auto own = std::ranges::find(m_maps, key, &Map::key);
    return own != m_maps.end() ? own->get() : nullptr;
}

void MapMaker::makeRoom(const MapKey& key) {
    constexpr int mostKept = 8;
    constexpr int64_t mostPoints = 5'000'000;
    int kept = 0;
    int64_t points = 0;
    m_maps.remove_if([&](const std::shared_ptr<Map>& map) {
        const bool isOutdated = std::ranges::any_of(map->key.subject.sources,
                                                    [](const auto& each) { return each.source.expired(); });
        if (isOutdated || map->key == key || map->state == Map::State::UnderWay)
            return true;
        points += map->drawn.cloud ? map->drawn.cloud->count() : 0;
        return ++kept >= mostKept || points > mostPoints;
    });
}

void MapMaker::start(const MapPlan& plan) {
    makeRoom(plan.key);
    const std::weak_ptr<Map> made = m_maps.emplace_front(std::make_shared<Map>(Map{plan.key}));
    // The runner outlives its jobs, as this may not. But while the map is there, so is this.
    const auto tell = [this, &runner = m_jobs, made](std::function<void(Map&)> change) {
        queueFor(runner, [this, made, apply = std::move(change)] {
            if (const auto map = made.lock(); map && map->state == Map::State::UnderWay) {
                apply(*map);
                Q_EMIT changed();
            }
        });
    };
    const auto work = [columns = plan.columns, method = plan.key.method, seed = plan.key.seed,
                       tell](Job& job) {
        ArrayPtr vectors = columns.front().values;
        if (columns.size() > 1) {
            const Standardised numbers = standardised(columns, job);
            vectors = numbers.values;
            tell([empty = numbers.empty](Map& map) { map.emptyColumns = empty; });
        }
        return watchedMapOf(Vectors(vectors), method, seed, job, [&](const WatchedMap& step) {
            tell([step](Map& map) {
                map.drawn = step;
                map.steps += step.isGlimpse ? 0 : 1;
            });
        });
    };
    // It takes several passes, so what it reads is worth caching, but frames must not wait for it.
    m_making.start({Priority::Ahead, tr("Making the map")}, work, [this](const Result<WatchedMap>& drawn) {
        if (!drawn && drawn.error().kind() == ErrorKind::Cancelled)
            return stop();
        Map& map = *m_maps.front();
        map.state = Map::State::Ended;
        map.drawn = drawn ? *drawn : WatchedMap();
        if (!drawn)
            map.problem = drawn.error();
        Q_EMIT changed();
    });
}

void MapMaker::stop() {
    if (m_maps.empty() || m_maps.front()->state != Map::State::UnderWay)
        return;
    m_making.cancel();
    m_maps.front()->state = Map::State::Stopped;
    Q_EMIT changed();
}

void MapMaker::sourceClosed(const Location& location) {
    m_maps.remove_if([&](const std::shared_ptr<Map>& map) {
        const bool isOfIt =
            std::ranges::count(map->key.subject.sources, location, &MapSubject::Part::location) > 0;
        if (isOfIt && map->state == Map::State::UnderWay)
            m_making.cancel();
        return isOfIt;
    });
}

} // namespace tg::ui
