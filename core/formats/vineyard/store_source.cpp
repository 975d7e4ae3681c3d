#include "core/formats/vineyard/catalogue.h"
#include "core/formats/vineyard/member_names.h"
#include "core/formats/vineyard/objects.h"
#include "core/formats/vineyard/vineyard.h"
#include "core/source/group_summary.h"
#include "core/source/listed_source.h"
#include "core/text/text.h"

#include <QDeadlineTimer>

namespace tg::vineyard {
namespace {

/// The server has no way to tell us of changes, and every list costs it as much as the first. So a
/// large one is asked for less often, which leaves the server's time to the pipeline.
std::chrono::seconds restAfter(const Catalogue& catalogue) {
    return std::chrono::seconds(catalogue.replyBytes / (512 * KiB));
}

/// The list at one moment, in which unnamed objects come last.
class Snapshot {
public:
    explicit Snapshot(Catalogue fetched) : catalogue(std::move(fetched)) {
        Listing named;
        Listing unnamed;
        std::map<std::string, ObjectId> all = catalogue.names;
        all.insert(catalogue.givenNames.begin(), catalogue.givenNames.end());
        for (const auto& [name, id] : all)
            (name.starts_with(unnamedGroup) ? unnamed : named).arrays.push_back({.name = name});
        m_named = listedSource(std::move(named));
        m_unnamed = listedSource(std::move(unnamed));
    }

    /// Only the names count: the arrays are blank, and so the totals mean nothing.
    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const {
        Page page = m_named->children(group, first, limit, job);
        const Page last = m_unnamed->children(group, std::max<int64_t>(0, first - page.total),
                                              limit - std::ssize(page.entries), job);
        page.entries.insert(page.entries.end(), last.entries.begin(), last.entries.end());
        page.total += last.total;
        return page;
    }

    void forEachName(Job& job, const std::function<bool(const std::string&)>& visit) const {
        bool goesOn = true;
        for (const SourcePtr& tree : {m_named, m_unnamed})
            tree->forEachArray(job,
                               [&](const ArrayPtr& blank) { return goesOn = goesOn && visit(blank->name); });
    }

    const Catalogue catalogue;

private:
    SourcePtr m_named;
    SourcePtr m_unnamed;
};

class StoreSource final : public Source {
public:
    StoreSource(const Address& address, Connection& connection, Job& job)
        : m_cluster(std::make_shared<Cluster>(address, connection.instance())),
          m_attributes{{"version", connection.version()},
                       {"instance", connection.instance()},
                       {"connection", address.isIpc() ? "IPC (shared memory)" : "RPC"}} {
        refresh(connection, job);
    }

    std::string format() const override { return "vineyard"; }
    Attributes attributes() const override { return m_attributes; }
    SourceTraits traits() const override { return {.isLive = true}; }

    int64_t revision(Job& job) const override {
        return m_refreshing.pass(job, [&] {
            m_cluster->releaseIdleBlobs(job);
            Connection connection(m_cluster->home(), job);
            if (!m_cluster->isHome(connection.instance()))
                fail(ErrorKind::Changed, "another server has taken this address; reload the source");
            if (m_rest.hasExpired())
                refresh(connection, job);
            return m_revision;
        });
    }

    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const override {
        const auto now = snapshot();
        Page page = now->children(group, first, limit, job);
        for (Entry& entry : page.entries) {
            if (entry.array)
                entry.array = arrayIn(*now, entry.name, job);
            else
                entry.totals = totalsIn(*now, entry.name, job);
        }
        return page;
    }

    ArrayPtr find(const std::string& name, Job& job) const override {
        return arrayIn(*snapshot(), name, job);
    }

    void forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const override {
        const auto now = snapshot();
        now->forEachName(job, [&](const std::string& name) { return visit(arrayIn(*now, name, job)); });
    }

    Totals totalsOf(const std::string& group, Job& job) const override {
        return totalsIn(*snapshot(), group, job);
    }

    std::vector<Error> problems(Job& job) const override {
        std::vector<Error> found;
        const auto now = snapshot();
        now->forEachName(job, [&](const std::string& name) {
            if (const DescribedObject object = objectIn(*now, name, job); object.missingStrings > 0)
                found.emplace_back(ErrorKind::Unsupported,
                                   fmt::format("{}: its missing strings ({}) read as empty ones",
                                               object.array->place(), formatCount(object.missingStrings)));
            return true;
        });
        return found;
    }

private:
    /// A name, and the id of the object that it stands for.
    using Binding = std::pair<std::string, std::string>;

    std::shared_ptr<const Snapshot> snapshot() const {
        const std::scoped_lock lock(m_mutex);
        return m_snapshot;
    }

    /// Objects never change, so each is described once under each name.
    DescribedObject objectIn(const Snapshot& snapshot, const std::string& name, const Job& job) const {
        const Json* object = snapshot.catalogue.find(name);
        if (!object)
            return {};
        const std::scoped_lock lock(m_mutex);
        DescribedObject& described = m_arrays[Binding(name, object->key())];
        if (!described.array)
            described =
                describeObject(name, snapshot.catalogue.names.contains(name), *object, m_cluster, job);
        return described;
    }

    ArrayPtr arrayIn(const Snapshot& snapshot, const std::string& name, const Job& job) const {
        return objectIn(snapshot, name, job).array;
    }

    Totals totalsIn(const Snapshot& snapshot, const std::string& group, Job& job) const {
        job.checkCancelled();
        Totals totals;
        for (const Entry& entry : snapshot.children(group, 0, INT64_MAX, job).entries) {
            if (entry.array)
                totals.add(*arrayIn(snapshot, entry.name, job));
            else
                totals = sumOf(totals, totalsIn(snapshot, entry.name, job));
        }
        return totals;
    }

    void refresh(Connection& connection, Job& job) const {
        const auto before = snapshot();
        std::optional<Catalogue> catalogue =
            Catalogue::fetch(connection, before ? &before->catalogue : nullptr, job);
        m_rest.setRemainingTime(restAfter(catalogue ? *catalogue : before->catalogue));
        if (!catalogue)
            return;
        auto now = std::make_shared<const Snapshot>(std::move(*catalogue));

        const std::scoped_lock lock(m_mutex);
        std::erase_if(m_arrays, [&](const auto& described) {
            const Json* object = now->catalogue.find(described.first.first);
            return !object || object->key() != described.first.second;
        });
        m_snapshot = std::move(now);
        ++m_revision;
    }

    const ClusterPtr m_cluster;
    const Attributes m_attributes;
    mutable Gate m_refreshing;
    mutable int64_t m_revision = 0;
    mutable QDeadlineTimer m_rest;
    mutable std::mutex m_mutex;
    mutable std::shared_ptr<const Snapshot> m_snapshot;
    mutable std::map<Binding, DescribedObject> m_arrays;
};

} // namespace

const Scheme scheme{schemeName, openStore, putTensors};

SourcePtr openStore(const Location& location, Job& job) {
    const Address address = Address::of(location);
    Connection connection(address, job);
    return std::make_shared<StoreSource>(address, connection, job);
}

} // namespace tg::vineyard
