#include "ui/views/table/figure_loader.h"

namespace tg::ui {

FigureLoader::FigureLoader(JobRunner& jobs, std::function<void()> arrived)
    : m_job(jobs), m_arrived(std::move(arrived)), m_cache(4096) {}

void FigureLoader::want(std::vector<Request> requests) {
    if (!std::ranges::equal(requests, m_wanted, {}, &Request::subject, &Request::subject))
        m_isStopped = false;
    for (const Array* column :
         requests.empty() && !m_wanted.empty() ? m_cache.keys() : QList<const Array*>()) {
        if (m_cache.object(column)->column.expired())
            m_cache.remove(column);
    }
    m_wanted = std::move(requests);
    const auto isUnwanted = [this](const ColumnRows& subject) {
        return std::ranges::count(m_wanted, subject, &Request::subject) == 0;
    };
    std::erase_if(m_inFull, isUnwanted);
    if (isUnwanted(m_current))
        m_job.cancel();
    if (!m_job.isRunning())
        startNext();
}

const Result<ColumnFigures>* FigureLoader::find(const ColumnRows& subject) const {
    const Entry* entry = m_cache.object(subject.column.get());
    return entry && !entry->column.expired() && entry->rows == subject.rows ? &entry->figures : nullptr;
}

bool FigureLoader::isSample(const ColumnRows& subject) const {
    const Result<ColumnFigures>* known = find(subject);
    return known && *known && (*known)->rows < subject.count();
}

bool FigureLoader::lacksRows() const {
    return m_inFull.empty() && std::ranges::any_of(m_wanted, [this](const Request& request) {
               return isSample(request.subject) || (m_isStopped && !find(request.subject));
           });
}

void FigureLoader::countAllRows() {
    m_isStopped = false;
    m_inFull.clear();
    for (const Request& request : m_wanted) {
        if (!find(request.subject) || isSample(request.subject))
            m_inFull.push_back(request.subject);
    }
    m_job.cancel();
    startNext();
    m_arrived();
}

void FigureLoader::startNext() {
    m_current = {};
    const auto unknown =
        std::ranges::find_if(m_wanted, [this](const Request& request) { return !find(request.subject); });
    if (m_isStopped || (m_inFull.empty() && unknown == m_wanted.end()))
        return;
    const Request request = m_inFull.empty() ? *unknown : Request{m_inFull[0], RowSample{{m_inFull[0].rows}}};
    m_current = request.subject;
    // Ahead, as neighbouring columns often share the chunks that it decodes.
    m_job.start(
        {request.isQuick ? Priority::OnScreen : Priority::Ahead, QObject::tr("Figures of the columns")},
        [request](Job& job) {
            return figuresOfColumn(request.part ? *request.part : *request.subject.column, request.sample,
                                   job);
        },
        [this](const Result<ColumnFigures>& figures) {
            m_isStopped = !figures && figures.error().kind() == ErrorKind::Cancelled;
            if (m_isStopped)
                m_inFull.clear();
            else
                m_cache.insert(m_current.column.get(), new Entry{m_current.column, m_current.rows, figures});
            std::erase(m_inFull, m_current);
            startNext();
            m_arrived();
        });
}

} // namespace tg::ui
