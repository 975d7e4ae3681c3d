#pragma once

#include "core/engine/slicer.h"
#include "core/samples/samples.h"

namespace tg {

/// A list of samples that is held and looked over once, however many arrays are gathered by it.
class SharedSamples {
public:
    explicit SharedSamples(SampleList samples);

    const SampleList& list() const { return *m_list; }
    bool isSorted() const { return m_isSorted; }
    /// Whether `noSample` is among them.
    bool hasGaps() const { return m_hasGaps; }
    bool operator==(const SharedSamples& other) const {
        return m_list == other.m_list || list() == other.list();
    }

private:
    std::shared_ptr<const SampleList> m_list;
    bool m_isSorted;
    bool m_hasGaps;
};

struct GatherOptions {
    /// The most that is gathered at once, where the budget would allow more.
    int64_t chunkBytes = INT64_MAX;
    Checksums checksums = Checksums::Verify;
};

/// As the one that takes a list of its own.
ArrayPtr gatheredSamples(const ArrayPtr& array, const SharedSamples& samples, const Runtime& runtime,
                         const GatherOptions& options = {});

} // namespace tg
