#pragma once

#include "core/formats/format.h"
#include "core/formats/twml/feature_arrays.h"
#include "core/formats/twml/feature_names.h"
#include "core/source/records.h"

#include <atomic>

namespace tg::twml {

/// The tree over a RecordIndex. Arrays are made when they are asked for.
class RecordSource final : public Source, public Records {
public:
    RecordSource(RecordFile file, Storage storage);

    /// Adds the names in `file`, which is called `origin` in messages.
    void readNames(const StoredFile& file, const std::string& origin, Job& job) const;
    /// Only before the source is shared.
    void warn(Error error) { m_warnings.push_back(std::move(error)); }
    void reach(int64_t records, Job& job) const { m_index->reach(records, job); }

    std::string format() const override;
    Attributes attributes() const override;
    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const override;
    ArrayPtr find(const std::string& name, Job& job) const override;
    void forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const override;
    Page search(const std::string& text, int64_t limit, Job& job) const override;
    ArrayPtr firstUseful(Job& job) const override;
    Totals totalsOf(const std::string& group, Job& job) const override;
    /// Of the records that have been scanned, which after `index` or `forEachArray` are all.
    std::vector<Error> problems(Job& job) const override;
    std::vector<Error> warnings(Job&) const override { return m_warnings; }
    void index(Job& job) const override;
    int64_t revision(Job& job) const override;
    const Records* records() const override { return this; }
    bool takesNames() const override { return true; }
    void addNames(const std::string& path, Job& job) const override;

    RecordCount count() const override;
    std::vector<FeatureSummary> features() const override;
    std::vector<RecordFault> faults() const override;
    std::vector<ArrayPtr> arraysOf(int64_t first, int64_t count, Job& job) const override;
    std::vector<ArrayPtr> arraysAcross(Job& job) const override;

private:
    using Wanted = std::function<bool(const Value&)>;

    std::shared_ptr<const FeatureNames> names() const;
    std::vector<ArrayPtr> arraysWhere(int64_t first, int64_t count, const Wanted& isWanted, Job& job) const;
    ArrayPtr findInRecord(const RecordName& name, Job& job) const;
    ArrayPtr across(const IndexedFeature& feature, Across how, Job& job) const;
    Page groups() const;
    /// The array of that name if someone still holds it, else a new one.
    ArrayPtr shared(const std::string& name, const std::function<Array()>& make) const;

    const std::shared_ptr<RecordIndex> m_index;
    const Storage m_storage;
    std::vector<Error> m_warnings;

    mutable std::mutex m_mutex;
    mutable std::shared_ptr<const FeatureNames> m_names = std::make_shared<FeatureNames>();
    mutable std::vector<std::string> m_nameFiles;
    mutable std::vector<ByteSourcePtr> m_nameSources; ///< Kept open, so that no export overwrites them.
    mutable std::unordered_map<std::string, std::weak_ptr<const Array>> m_arrays;
    mutable size_t m_sweepAt = 0;
};

} // namespace tg::twml
