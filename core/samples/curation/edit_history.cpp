#include "core/samples/curation/edit_history.h"

namespace tg {

void carryOver(const SampleEdit& from, const SampleEdit& to, SplitEdits& edits, int64_t index) {
    const auto own = edits.try_emplace(edits.end(), index);
    SampleEdit& edit = own->second;
    if (from.isExcluded != to.isExcluded)
        edit.isExcluded = to.isExcluded;
    std::erase_if(edit.labels, [&](const auto& each) {
        return from.labels.contains(each.first) && !to.labels.contains(each.first);
    });
    for (const auto& [array, label] : to.labels) {
        if (!from.labels.contains(array) || from.labels.at(array) != label)
            edit.labels[array] = label;
    }
    std::erase_if(edit.tags,
                  [&](const std::string& tag) { return from.tags.contains(tag) && !to.tags.contains(tag); });
    std::ranges::set_difference(to.tags, from.tags, std::inserter(edit.tags, edit.tags.end()));
    if (edit == SampleEdit())
        edits.erase(own);
}

void EditStep::note(const std::string& array, int64_t index, const SampleEdit& before,
                    const SampleEdit& after) {
    const auto numberOf = [&](const SampleEdit& edit) {
        return m_numbers.try_emplace(edit, static_cast<uint32_t>(m_numbers.size())).first->second;
    };
    if (before != after)
        m_changes[array].push_back({index, numberOf(before), numberOf(after)});
}

int64_t EditStep::size() const {
    int64_t count = countOf(discarded);
    for (const auto& [array, changes] : m_changes)
        count += std::ssize(changes);
    return count;
}

std::optional<EditedSample> EditStep::onlySample() const {
    if (size() != 1 || m_changes.empty())
        return std::nullopt;
    return EditedSample(m_changes.begin()->first, m_changes.begin()->second.front().index);
}

void EditStep::apply(Edits& edits, bool isBackward) const {
    std::vector<const SampleEdit*> byNumber(m_numbers.size());
    for (const auto& [edit, number] : m_numbers)
        byNumber[number] = &edit;
    for (const auto& [array, changes] : m_changes) {
        SplitEdits& own = edits[array];
        for (const auto& [index, before, after] : changes)
            carryOver(*byNumber[isBackward ? after : before], *byNumber[isBackward ? before : after], own,
                      index);
        if (own.empty())
            edits.erase(array);
    }
}

void EditHistory::add(EditStep step) {
    constexpr size_t mostSteps = 1000;
    constexpr int64_t mostChanges = 10'000'000;
    m_steps.erase(m_steps.begin() + static_cast<std::ptrdiff_t>(m_done), m_steps.end());
    m_steps.push_back(std::move(step));
    int64_t changes = 0;
    for (const EditStep& each : m_steps)
        changes += each.size();
    for (; m_steps.size() > mostSteps || (changes > mostChanges && m_steps.size() > 1); m_steps.pop_front())
        changes -= m_steps.front().size();
    m_done = m_steps.size();
}

} // namespace tg
