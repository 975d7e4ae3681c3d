#pragma once

#include "core/source/source.h"

namespace tg {

/// Answers as another source does. A class that derives from it overrides what differs.
class ForwardingSource : public Source {
public:
    explicit ForwardingSource(SourcePtr inner) : m_inner(std::move(inner)) {}

    std::string format() const override { return m_inner->format(); }
    SourceTraits traits() const override { return m_inner->traits(); }
    Attributes attributes() const override { return m_inner->attributes(); }
    Attributes attributesOf(const std::string& group, Job& job) const override {
        return m_inner->attributesOf(group, job);
    }
    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const override {
        return m_inner->children(group, first, limit, job);
    }
    ArrayPtr find(const std::string& name, Job& job) const override { return m_inner->find(name, job); }
    void forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const override {
        m_inner->forEachArray(job, visit);
    }
    std::vector<ArrayPtr> derivedArrays(Job& job) const override { return m_inner->derivedArrays(job); }
    Totals totalsOf(const std::string& group, Job& job) const override {
        return m_inner->totalsOf(group, job);
    }
    Page search(const std::string& text, int64_t limit, Job& job) const override {
        return m_inner->search(text, limit, job);
    }
    ArrayPtr firstUseful(Job& job) const override { return m_inner->firstUseful(job); }
    std::vector<Error> problems(Job& job) const override { return m_inner->problems(job); }
    std::vector<Error> warnings(Job& job) const override { return m_inner->warnings(job); }
    FileKinds passedOver() const override { return m_inner->passedOver(); }
    void index(Job& job) const override { m_inner->index(job); }
    int64_t revision(Job& job) const override { return m_inner->revision(job); }
    RowCount rowCount() const override { return m_inner->rowCount(); }
    std::vector<ColumnSummary> columnSummaries() const override { return m_inner->columnSummaries(); }
    std::vector<ArrayPtr> arraysOfRows(int64_t first, int64_t count, Job& job) const override {
        return m_inner->arraysOfRows(first, count, job);
    }
    std::shared_ptr<const std::vector<Step>> steps() const override { return m_inner->steps(); }
    void addNames(const std::string& path, Job& job) const override { m_inner->addNames(path, job); }

private:
    SourcePtr m_inner;
};

} // namespace tg
