#include "core/source/reloaded_source.h"

#include "core/source/forwarding_source.h"
#include "core/source/same_array.h"
#include "core/work/job.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace tg {
namespace {

class ReloadedSource final : public ForwardingSource {
public:
    ReloadedSource(const SourcePtr& opened, const ReloadedSource* earlier, Job& job)
        : ForwardingSource(opened), m_opened(*opened) {
        for (const ArrayPtr& old : earlier ? earlier->given() : std::vector<ArrayPtr>()) {
            job.checkCancelled();
            if (const ArrayPtr now = opened->find(old->name, job); now && isSameArray(*now, *old))
                m_given.emplace(old->name, old);
        }
    }

    const Source& opened() const { return m_opened; }

    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const override {
        return give(m_opened.children(group, first, limit, job));
    }
    ArrayPtr find(const std::string& name, Job& job) const override { return give(m_opened.find(name, job)); }
    void forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const override {
        m_opened.forEachArray(job, [&](const ArrayPtr& array) { return visit(give(array)); });
    }
    std::vector<ArrayPtr> derivedArrays(Job& job) const override {
        std::vector<ArrayPtr> arrays = m_opened.derivedArrays(job);
        for (ArrayPtr& array : arrays)
            array = give(array);
        return arrays;
    }
    Page search(const std::string& text, int64_t limit, Job& job) const override {
        return give(m_opened.search(text, limit, job));
    }
    ArrayPtr firstUseful(Job& job) const override { return give(m_opened.firstUseful(job)); }

private:
    std::vector<ArrayPtr> given() const {
        const std::scoped_lock lock(m_mutex);
        std::vector<ArrayPtr> arrays;
        arrays.reserve(m_given.size());
        for (const auto& [name, array] : m_given)
            arrays.push_back(array);
        return arrays;
    }

    Page give(Page page) const {
        for (Entry& entry : page.entries)
            entry.array = give(entry.array);
        return page;
    }

    /// A copy, because the arrays of a listing share one owner. One that lived on would keep the files of all
    /// the others open, also those that have been deleted.
    ArrayPtr give(const ArrayPtr& array) const {
        if (!array)
            return nullptr;
        const std::scoped_lock lock(m_mutex);
        if (const auto found = m_given.find(array->name); found != m_given.end())
            return found->second;
        const auto copy = std::make_shared<const Array>(*array);
        return m_given.emplace(copy->name, copy).first->second;
    }

    const Source& m_opened;
    mutable std::mutex m_mutex;
    /// Its keys are the arrays' own names.
    mutable std::unordered_map<std::string_view, ArrayPtr> m_given;
};

bool haveSameTree(const Source& a, const Source& b, const std::string& group, Job& job) {
    job.checkCancelled();
    const auto isSame = [&](const Entry& x, const Entry& y) {
        if (x.name != y.name || !x.array != !y.array || (x.array && !isSameArray(*x.array, *y.array)))
            return false;
        return !x.isGroup() ||
               (std::ranges::equal(a.attributesOf(x.name, job), b.attributesOf(x.name, job)) &&
                (x.name == group || haveSameTree(a, b, x.name, job)));
    };
    return std::ranges::equal(a.children(group, 0, INT32_MAX, job).entries,
                              b.children(group, 0, INT32_MAX, job).entries, isSame);
}

bool isSameStep(const Step& a, const Step& b) {
    return std::tie(a.name, a.number, a.source, a.problem) == std::tie(b.name, b.number, b.source, b.problem);
}

bool sayTheSame(const Source& a, const Source& b, Job& job) {
    if (a.format() != b.format() || a.traits().interpretation != b.traits().interpretation ||
        a.passedOver() != b.passedOver() || !std::ranges::equal(a.attributes(), b.attributes()) ||
        !a.steps() != !b.steps())
        return false;
    // The arrays of a stack are made anew each time, of its steps alone.
    const bool haveSameArrays =
        a.steps() ? std::ranges::equal(*a.steps(), *b.steps(), isSameStep) : haveSameTree(a, b, "", job);
    return haveSameArrays && a.problems(job) == b.problems(job) && a.warnings(job) == b.warnings(job);
}

} // namespace

SourcePtr reloadedSource(const SourcePtr& earlier, const SourcePtr& opened, Job& job) {
    const SourceTraits traits = opened->traits();
    if (traits.isLive || traits.hasRowGroups || traits.isListedLazily || traits.takesNames)
        return opened;
    const auto* last = dynamic_cast<const ReloadedSource*>(earlier.get());
    const Source* compared = last ? &last->opened() : earlier && earlier->steps() ? earlier.get() : nullptr;
    if (const Result<bool> isSame = attempt([&] { return compared && sayTheSame(*compared, *opened, job); });
        isSame && *isSame)
        return earlier;
    return opened->steps() ? opened : std::make_shared<ReloadedSource>(opened, last, job);
}

} // namespace tg
