#include "core/source/growing_source.h"

#include "core/work/job.h"

#include <QScopeGuard>

namespace tg {
namespace {

constexpr std::string_view stillListing = "it holds only the files that have been listed so far";

void markPartial(Array& array);

void markPartial(ArrayPtr& array) {
    Array copy = *array;
    markPartial(copy);
    array = std::make_shared<const Array>(std::move(copy));
}

void markPartial(Array& array) {
    array.omission = stillListing;
    if (auto* table = std::get_if<Table>(&array.layout)) {
        for (Table::Column& column : table->columns)
            markPartial(column.values);
    }
}

SourcePtr partialSource(Listing listing) {
    const auto mark = [](auto& array) { markPartial(array); };
    std::ranges::for_each(listing.arrays, mark);
    std::ranges::for_each(listing.derived, mark);
    std::ranges::for_each(listing.tables, mark);
    listing.problems.emplace_back(ErrorKind::Unsupported, "not all of its files have been listed yet");
    return listedSource(std::move(listing));
}

class GrowingSource final : public Source {
public:
    GrowingSource(Listing first, std::function<Growth(Job&)> grow)
        : m_grow(std::move(grow)), m_now(partialSource(std::move(first))) {}

    std::string format() const override { return now()->format(); }
    SourceTraits traits() const override {
        return m_isWhole ? now()->traits() : SourceTraits{.isListedLazily = true};
    }
    Attributes attributes() const override { return now()->attributes(); }
    Attributes attributesOf(const std::string& group, Job& job) const override {
        return now()->attributesOf(group, job);
    }
    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const override {
        return now()->children(group, first, limit, job);
    }
    ArrayPtr find(const std::string& name, Job& job) const override { return now()->find(name, job); }
    void forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const override {
        now()->forEachArray(job, visit);
    }
    std::vector<ArrayPtr> derivedArrays(Job& job) const override { return now()->derivedArrays(job); }
    Totals totalsOf(const std::string& group, Job& job) const override { return now()->totalsOf(group, job); }
    Page search(const std::string& text, int64_t limit, Job& job) const override {
        return now()->search(text, limit, job);
    }
    ArrayPtr firstUseful(Job& job) const override { return now()->firstUseful(job); }
    std::vector<Error> problems(Job& job) const override { return now()->problems(job); }
    std::vector<Error> warnings(Job& job) const override { return now()->warnings(job); }
    FileKinds passedOver() const override { return now()->passedOver(); }
    int64_t revision(Job&) const override { return m_revision; }

    void index(Job& job) const override {
        std::unique_lock lock(m_mutex);
        job.wait(m_stopped, lock, [&] { return !m_isGrowing; });
        m_isGrowing = true;
        lock.unlock();
        const auto stop = qScopeGuard([&] {
            const std::scoped_lock stopping(m_mutex);
            m_isGrowing = false;
            m_stopped.notify_all();
        });
        while (!m_isWhole)
            publish(m_grow(job));
        m_grow = nullptr;
    }

private:
    SourcePtr now() const {
        const std::scoped_lock lock(m_mutex);
        return m_now;
    }

    void publish(Growth growth) const {
        auto* part = std::get_if<Listing>(&growth);
        SourcePtr next = part ? partialSource(std::move(*part)) : std::get<SourcePtr>(growth);
        const std::scoped_lock lock(m_mutex);
        m_now.swap(next);
        m_isWhole = !part;
        ++m_revision;
    }

    mutable std::function<Growth(Job&)> m_grow; ///< For the job that has set `m_isGrowing`.
    mutable std::mutex m_mutex;
    mutable std::condition_variable m_stopped;
    mutable bool m_isGrowing = false;
    mutable SourcePtr m_now;
    mutable std::atomic<bool> m_isWhole{false};
    mutable std::atomic<int64_t> m_revision{0};
};

} // namespace

SourcePtr growingSource(Listing first, std::function<Growth(Job&)> grow) {
    return std::make_shared<GrowingSource>(std::move(first), std::move(grow));
}

void awaitListing(const Source& source, Job& job) {
    if (source.traits().isListedLazily)
        source.index(job);
}

ArrayPtr wholeArray(const Source& source, const ArrayPtr& array, Job& job) {
    awaitListing(source, job);
    return array->omission == stillListing ? source.require(array->name, job) : array;
}

} // namespace tg
