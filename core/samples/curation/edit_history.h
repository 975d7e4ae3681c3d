#pragma once

#include "core/samples/curation/edit_file.h"

#include <deque>

namespace tg {

/// Makes of one sample's edit what turned `from` into `to`, and leaves the rest of it alone, which another
/// window may have set.
void carryOver(const SampleEdit& from, const SampleEdit& to, SplitEdits& edits, int64_t index);

/// A sample, by the array under which its edits are kept.
using EditedSample = std::pair<std::string, int64_t>;

/// What one command changed. It takes 16 bytes for each sample.
class EditStep {
public:
    explicit EditStep(std::string words) : title(std::move(words)) {}

    void note(const std::string& array, int64_t index, const SampleEdit& before, const SampleEdit& after);
    int64_t size() const;
    /// Nothing unless it changed just one.
    std::optional<EditedSample> onlySample() const;
    void apply(Edits& edits, bool isBackward) const;

    std::string title;
    /// The edits without a sample that it threw away.
    std::vector<SavedSet> discarded;

private:
    struct Change {
        int64_t index;
        uint32_t before;
        uint32_t after;
    };

    /// Each distinct edit, with its number.
    std::map<SampleEdit, uint32_t, EditOrder> m_numbers;
    std::map<std::string, std::vector<Change>> m_changes;
};

/// The steps that can be undone and redone. The oldest are forgotten.
class EditHistory {
public:
    void add(EditStep step);
    /// Null if there is none.
    const EditStep* toUndo() const { return m_done > 0 ? &m_steps[m_done - 1] : nullptr; }
    const EditStep* toRedo() const { return m_done < m_steps.size() ? &m_steps[m_done] : nullptr; }
    void move(bool isBackward) { isBackward ? --m_done : ++m_done; }

private:
    std::deque<EditStep> m_steps;
    size_t m_done = 0;
};

} // namespace tg
