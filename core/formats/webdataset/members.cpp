#include "core/formats/webdataset/members.h"

#include "core/io/stores/unwrap.h"
#include "core/work/job.h"

#include <algorithm>
#include <unordered_map>

namespace tg::webdataset {

Members::Members(std::string suffix, std::shared_ptr<const std::vector<RunPtr>> runs,
                 std::shared_ptr<const std::vector<int64_t>> starts)
    : m_suffix(std::move(suffix)), m_runs(std::move(runs)), m_starts(std::move(starts)) {}

void Members::add(size_t run, const Run::Column& column) {
    m_npyHeader =
        m_columns.empty() || m_npyHeader == column.npyHeader ? std::string_view(column.npyHeader) : "";
    m_columns.emplace(run, &column);
    m_present += std::ssize(column.samples);
    m_largest = std::max(m_largest, column.largest);
    m_isRemote |= (*m_runs)[run]->isRemote;
}

std::vector<int64_t> Members::firstRows(size_t most) const {
    std::vector<int64_t> found;
    for (const auto& [run, column] : m_columns) {
        for (size_t i = 0; i < column->samples.size() && found.size() < most; ++i)
            found.push_back((*m_starts)[run] + column->samples[i]);
    }
    return found;
}

size_t Members::runOf(int64_t row) const {
    return std::ranges::upper_bound(*m_starts, row) - m_starts->begin() - 1;
}

std::string_view Members::keyAt(int64_t row) const {
    const size_t run = runOf(row);
    return (*m_runs)[run]->keys.stringAt(row - (*m_starts)[run]);
}

const Result<ByteSourcePtr>* Members::memberAt(int64_t row) const {
    const auto column = m_columns.find(runOf(row));
    return column != m_columns.end() ? column->second->memberOf(row - (*m_starts)[column->first]) : nullptr;
}

Bytes Members::read(int64_t row, int64_t mostBytes, Job& job, Check check) const {
    job.checkCancelled();
    const Result<ByteSourcePtr>* member = memberAt(row);
    if (!member)
        fail(ErrorKind::Usage, "it is missing");
    if (!*member)
        throw member->error();
    const ByteSourcePtr file = m_suffix.ends_with(".gz") ? unwrapped({**member, {}}, job).bytes : **member;
    const int64_t size = file->size(job);
    if (size > mostBytes)
        fail(ErrorKind::OverLimit, "its {} bytes are over the limit of {}", size, formatBytes(mostBytes));
    Bytes contents = file->fetch(0, size, job);
    if (check == Check::UnlessOnScreen && job.priority() == Priority::Background)
        file->verify(job);
    return contents;
}

std::vector<MembersPtr> membersOf(std::vector<RunPtr> given) {
    const auto runs = std::make_shared<const std::vector<RunPtr>>(std::move(given));
    const auto starts = std::make_shared<std::vector<int64_t>>(1, 0);
    std::vector<MembersPtr> all;
    std::unordered_map<std::string_view, std::shared_ptr<Members>> bySuffix;
    for (size_t number = 0; const RunPtr& run : *runs) {
        starts->push_back(starts->back() + run->keys.shape[0]);
        for (const Run::Column& column : run->columns) {
            std::shared_ptr<Members>& members = bySuffix[column.suffix];
            if (!members)
                all.push_back(members = std::make_shared<Members>(column.suffix, runs, starts));
            members->add(number, column);
        }
        if (std::ssize(all) > limits::tableColumns)
            fail(ErrorKind::OverLimit, "its members have more than the limit of {} extensions",
                 formatCount(limits::tableColumns));
        ++number;
    }
    return all;
}

} // namespace tg::webdataset
