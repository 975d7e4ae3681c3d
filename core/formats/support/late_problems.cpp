#include "core/formats/support/late_problems.h"

#include <algorithm>
#include <mutex>

namespace tg {
namespace {

class WithLateProblems final : public Source {
public:
    WithLateProblems(SourcePtr listed, FindProblems look)
        : m_listed(std::move(listed)), m_look(std::move(look)) {}

    std::vector<Error> problems(Job& job) const override {
        if (const std::scoped_lock lock(m_mutex); m_problems)
            return *m_problems;
        std::vector<Error> found = m_listed->problems(job);
        std::ranges::move(m_look(job), std::back_inserter(found));
        const std::scoped_lock lock(m_mutex);
        return m_problems.emplace(std::move(found));
    }

    std::string format() const override { return m_listed->format(); }
    Attributes attributes() const override { return m_listed->attributes(); }
    std::vector<Error> warnings(Job& job) const override { return m_listed->warnings(job); }
    FileKinds passedOver() const override { return m_listed->passedOver(); }
    ArrayPtr find(const std::string& name, Job& job) const override { return m_listed->find(name, job); }
    Attributes attributesOf(const std::string& group, Job& job) const override {
        return m_listed->attributesOf(group, job);
    }
    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const override {
        return m_listed->children(group, first, limit, job);
    }
    void forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const override {
        m_listed->forEachArray(job, visit);
    }
    Totals totalsOf(const std::string& group, Job& job) const override {
        return m_listed->totalsOf(group, job);
    }
    Page search(const std::string& text, int64_t limit, Job& job) const override {
        return m_listed->search(text, limit, job);
    }

private:
    SourcePtr m_listed;
    FindProblems m_look;
    mutable std::mutex m_mutex;
    mutable std::optional<std::vector<Error>> m_problems;
};

} // namespace

SourcePtr withLateProblems(SourcePtr listed, FindProblems look) {
    return std::make_shared<WithLateProblems>(std::move(listed), std::move(look));
}

} // namespace tg
