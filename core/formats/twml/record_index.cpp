#include "core/formats/twml/record_index.h"

#include "core/text/text.h"
#include "core/work/job.h"

#include <QScopeGuard>

#include <algorithm>

namespace tg::twml {
namespace {

constexpr int64_t mostRunsAtOnce = 64;
/// About 24 MiB. Beyond it, spans grow longer.
constexpr int64_t mostSpans = 1 << 20;

} // namespace

const IndexedFeature* Contents::feature(FeatureKey key) const {
    const auto found = places.find(key);
    return found != places.end() ? &features[found->second] : nullptr;
}

size_t Contents::runOf(int64_t record) const {
    return std::ranges::upper_bound(runs, record, {}, &RunExtent::firstRecord) - runs.begin() - 1;
}

void RecordIndex::reach(int64_t records, Job& job) {
    const auto isReached = [&] { return m_contents.isComplete || m_contents.total.records >= records; };
    std::unique_lock lock(m_mutex);
    while (true) {
        job.wait(m_grown, lock, [&] { return isReached() || !m_isScanning; });
        if (isReached())
            return;
        m_isScanning = true;
        lock.unlock();
        const auto letOthersOn = qScopeGuard([&] {
            lock.lock();
            m_isScanning = false;
            m_grown.notify_all();
        });
        try {
            scanSome(job);
        } catch (const Error& error) {
            // Only a compressed stream throws for damage, and then no part of it can be trusted.
            if (!error.isDamage())
                throw;
            throw error.within(fmt::format("reading on from record {} at offset {}", m_contents.total.records,
                                           m_next.offset));
        }
    }
}

const Contents& RecordIndex::complete(Job& job) {
    reach(INT64_MAX, job);
    return m_contents;
}

void RecordIndex::scanSome(Job& job) {
    // Runs are found in turn, tallied side by side, and appended in turn. Only appending changes the
    // index, so a scan that is cancelled loses nothing but time.
    Turnstile finders;
    Turnstile appenders;
    std::optional<RunStart> next = m_next;
    job.forEach(std::clamp<int64_t>(std::ssize(m_contents.runs), 1, mostRunsAtOnce), [&](int64_t number) {
        std::optional<Run> run;
        finders.pass(number, job, [&] {
            if (next)
                next = run.emplace(m_file.scanRun(*next, job)).next;
        });
        RunTally tally = run ? tallyRun(*run, m_file.container, job) : RunTally{};
        appenders.pass(number, job, [&] {
            if (run)
                append(*run, std::move(tally));
        });
    });
}

void RecordIndex::append(const Run& run, RunTally tally) {
    const std::scoped_lock lock(m_mutex);
    RunTally& total = m_contents.total;
    m_contents.runs.push_back({run.offset, run.bytes.size(), total.records, tally.arrays});
    m_contents.mostArraysInRun = std::max(m_contents.mostArraysInRun, tally.arrays);
    for (const FeatureTally& feature : tally.features)
        appendFeature(feature);
    while (m_spans > mostSpans + 4 * std::ssize(m_contents.features))
        widenSpans();
    for (Fault& fault : tally.faults) {
        fault.record += total.records;
        total.note(std::move(fault));
    }
    for (const std::string_view type : tally.types) {
        if (std::ranges::find(total.types, type) == total.types.end())
            total.types.push_back(type);
    }
    total.records += tally.records;
    total.arrays += tally.arrays;
    total.lostRecords += tally.lostRecords;
    total.unsupportedRecords += tally.unsupportedRecords;
    total.damageNotKept += tally.damageNotKept;
    total.refusalsNotKept += tally.refusalsNotKept;
    if (m_contents.className.empty())
        m_contents.className = run.className;
    if (run.gap)
        appendGap(*run.gap);
    m_next = run.next.value_or(RunStart{});
    m_contents.isComplete = !run.next;
    m_grown.notify_all();
}

void RecordIndex::appendFeature(const FeatureTally& tally) {
    const auto [place, isNew] = m_contents.places.try_emplace(tally.key, m_contents.features.size());
    if (isNew)
        m_contents.features.push_back({{.key = tally.key,
                                        .name = tally.name,
                                        .firstRecord = m_contents.total.records + tally.firstRecord,
                                        .kind = tally.kind}});
    auto& [total, spans] = m_contents.features[place->second];
    if (const auto run = static_cast<int32_t>(m_contents.runs.size() - 1); tally.records > 0) {
        if (spans.empty() || spans.back().firstRun / m_runsInSpan != run / m_runsInSpan) {
            spans.push_back({run, run, total.records, total.items});
            ++m_spans;
        }
        spans.back().lastRun = run;
    }
    total.merge(tally);
}

void RecordIndex::appendGap(const Gap& gap) {
    RunTally& total = m_contents.total;
    const std::string skipped =
        gap.length == 0
            ? ""
            : fmt::format("; {} skipped, up to {}", formatCount(gap.length, "byte"),
                          gap.reachesEnd ? "the end" : fmt::format("offset {}", gap.offset + gap.length));
    const Fault fault{
        total.records, gap.offset, std::nullopt, {gap.cause.kind(), gap.cause.message() + skipped}};
    total.note(fault);
    m_contents.lostBytes += gap.length;
    if (gap.reachesEnd)
        m_contents.earlyEnd = fault;
    if (m_file.container == Container::Blocks)
        ++m_contents.brokenBlocks;
    else
        ++total.lostRecords;
    // Most likely one record is gone. Leaving it its number keeps the later numbers right.
    if (isTfRecord(m_file.container) && !gap.reachesEnd)
        ++total.records;
}

void RecordIndex::widenSpans() {
    m_runsInSpan *= 2;
    m_spans = 0;
    for (IndexedFeature& feature : m_contents.features) {
        std::vector<RunSpan> wider;
        for (const RunSpan& span : feature.spans) {
            if (wider.empty() || wider.back().firstRun / m_runsInSpan != span.firstRun / m_runsInSpan)
                wider.push_back(span);
            wider.back().lastRun = span.lastRun;
        }
        m_spans += std::ssize(wider);
        feature.spans = std::move(wider);
    }
}

} // namespace tg::twml
