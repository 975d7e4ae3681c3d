#include "core/formats/hdf5/column.h"

#include "core/text/text.h"

namespace tg::hdf5 {
namespace {

class JoinedSource final : public ByteSource {
public:
    void append(ByteSourcePtr part) {
        m_size += part->sizeBound();
        m_partsByEnd.emplace(m_size, std::move(part));
    }

    int64_t size(Job&) const override { return m_size; }
    int64_t sizeBound() const override { return m_size; }
    ReadHints hints() const override {
        return {.remote = !m_partsByEnd.empty() && m_partsByEnd.begin()->second->hints().remote};
    }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        int64_t done = 0;
        for (auto next = m_partsByEnd.upper_bound(offset);
             next != m_partsByEnd.end() && done < std::ssize(out); ++next) {
            const auto& [end, part] = *next;
            done += part->readSome(offset + done - (end - part->sizeBound()), out.subspan(done), job);
        }
        return done;
    }

private:
    std::map<int64_t, ByteSourcePtr> m_partsByEnd;
    int64_t m_size = 0;
};

} // namespace

ByteSourcePtr externalBytes(const Dataset& dataset, int64_t size, Job& job) {
    const auto joined = std::make_shared<JoinedSource>();
    for (const wire::Extent& extent : dataset.facts.extents()) {
        const int64_t length = std::min(extent.size(), size - joined->sizeBound());
        if (length == 0)
            continue;
        const ByteSourcePtr file = dataset.files->neighbour(dataset.file, extent.file(), job);
        within("the file " + inQuotes(extent.file()),
               [&] { joined->append(rangeOf(file, extent.offset(), length)); });
    }
    if (joined->sizeBound() != size)
        fail(ErrorKind::Damaged, "it is damaged: its external files hold {} bytes, not the stated {}",
             joined->sizeBound(), size);
    return joined;
}

} // namespace tg::hdf5
