#include "core/formats/support/late_problems.h"

#include "core/source/forwarding_source.h"

#include <algorithm>
#include <mutex>

namespace tg {
namespace {

class WithLateProblems final : public ForwardingSource {
public:
    WithLateProblems(SourcePtr listed, FindProblems look)
        : ForwardingSource(std::move(listed)), m_look(std::move(look)) {}

    std::vector<Error> problems(Job& job) const override {
        if (const std::scoped_lock lock(m_mutex); m_problems)
            return *m_problems;
        std::vector<Error> found = ForwardingSource::problems(job);
        std::ranges::move(m_look(job), std::back_inserter(found));
        const std::scoped_lock lock(m_mutex);
        return m_problems.emplace(std::move(found));
    }

private:
    FindProblems m_look;
    mutable std::mutex m_mutex;
    mutable std::optional<std::vector<Error>> m_problems;
};

} // namespace

SourcePtr withLateProblems(SourcePtr listed, FindProblems look) {
    return std::make_shared<WithLateProblems>(std::move(listed), std::move(look));
}

} // namespace tg
