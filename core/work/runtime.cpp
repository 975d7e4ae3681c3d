#include "core/work/runtime.h"

#include "core/base/error.h"
#include "core/text/text.h"

#include <QThread>

namespace tg {

Resources parseResources(const std::optional<std::string>& memory, std::optional<int64_t> threads) {
    constexpr int64_t mostThreads = 1024;
    if (threads && (*threads < 1 || *threads > mostThreads))
        fail(ErrorKind::Usage, "--threads must be from 1 to {}", mostThreads);
    Resources chosen{.threads = static_cast<int>(threads.value_or(0))};
    if (memory)
        chosen.memory = within("--memory", [&] { return parseByteSize(*memory); });
    return chosen;
}

Runtime::Runtime(Resources resources)
    : m_memory(resources.memory), m_cache(resources.memory / 4 * 3),
      m_decoders(resources.threads > 0 ? resources.threads : QThread::idealThreadCount()), m_waiters(8) {}

int64_t Runtime::tileBudget() const {
    return std::max(m_memory / 4 / m_decoders.threads(), 64 * KiB);
}

} // namespace tg
