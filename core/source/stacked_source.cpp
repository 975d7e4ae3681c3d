#include "core/source/stacked_source.h"

#include "core/source/forwarding_source.h"
#include "core/source/listed_source.h"
#include "core/source/shared_source.h"
#include "core/source/stacked_array.h"
#include "core/work/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace tg {
namespace {

/// Steps times names. Files that share no names would fill the memory with gaps.
constexpr int64_t mostStackedParts = 50'000'000;

class StackedSource final : public ForwardingSource {
public:
    StackedSource(SourcePtr arrays, std::vector<Step> steps)
        : ForwardingSource(std::move(arrays)),
          m_steps(std::make_shared<const std::vector<Step>>(std::move(steps))) {}

    SourceTraits traits() const override { return {.interpretation = {.isStacked = true}}; }
    std::shared_ptr<const std::vector<Step>> steps() const override { return m_steps; }
    /// As one step has it, since over the steps even a vector would count as a picture.
    ArrayPtr firstUseful(Job& job) const override {
        const auto step = std::ranges::find_if(*m_steps, [](const Step& each) { return !!each.source; });
        const ArrayPtr own = step != m_steps->end() ? step->source->firstUseful(job) : nullptr;
        const ArrayPtr array = own ? find(own->name, job) : nullptr;
        return array && !array->problem() ? array : ForwardingSource::firstUseful(job);
    }

private:
    std::shared_ptr<const std::vector<Step>> m_steps;
};

/// What each step has under each name, in the order in which the names first appear.
class PartsByName {
public:
    explicit PartsByName(size_t steps) : m_steps(steps) {}

    std::vector<ArrayPtr>& of(const std::string& name) {
        const auto [known, isNew] = m_places.try_emplace(name, all.size());
        if (isNew && std::cmp_greater((all.size() + 1) * m_steps, mostStackedParts))
            fail(ErrorKind::OverLimit, "its steps times the names in them are over the limit of {}",
                 formatCount(mostStackedParts));
        if (isNew)
            all.emplace_back(name, std::vector<ArrayPtr>(m_steps));
        return all[known->second].second;
    }
    bool has(const std::string& name) const { return m_places.contains(name); }

    std::vector<std::pair<std::string, std::vector<ArrayPtr>>> all;

private:
    size_t m_steps;
    std::unordered_map<std::string, size_t> m_places;
};

class Stacker {
public:
    Stacker(const std::vector<Step>& steps, Job& job)
        : m_steps(steps), m_job(job), m_parts(steps.size()), m_leftOut(steps.size()) {}

    Listing list() && {
        Block numbers = Block::allocate(DType::Int64, {std::ssize(m_steps)});
        std::ranges::transform(m_steps, numbers.writable<int64_t>().begin(), &Step::number);
        m_axis->axis = {.name = "step", .coordinates = arrayOf("step", numbers)};
        for (size_t step = 0; step < m_steps.size(); ++step)
            gather(step);
        const size_t stored = m_parts.all.size();
        addSavedNumbers();
        for (size_t place = 0; auto& [name, parts] : m_parts.all) {
            m_job.checkCancelled();
            Array array = stackedArray(name, std::move(parts), m_axis, [this](size_t step, const Error& why) {
                if (auto& [count, first] = m_leftOut[step]; count++ == 0)
                    first = why;
            });
            const bool isSavedNumber = place++ >= stored;
            if (isSavedNumber) // Or else it would be taken to stand for the whole source.
                array.origin.files = {m_steps[0].name};
            (isSavedNumber ? m_listing.derived : m_listing.arrays).push_back(std::move(array));
        }
        reportLeftOut();
        m_listing.attributes = {{"steps", ItemCount{std::ssize(m_steps)}},
                                {"first step", m_steps.front().name},
                                {"last step", m_steps.back().name}};
        return std::move(m_listing);
    }

private:
    void gather(size_t step) {
        const auto& [name, number, source, problem] = m_steps[step];
        m_axis->names.push_back(name);
        std::optional<Error>& fault = m_axis->faults.emplace_back(problem);
        if (problem)
            m_listing.problems.push_back(problem->within(printable(name)));
        if (!source)
            return;
        if (m_listing.format.empty())
            m_listing.format = source->format();
        source->forEachArray(m_job, [&](const ArrayPtr& array) {
            m_job.checkCancelled();
            m_parts.of(array->name)[step] = array;
            // That is how a folder lists a file that does not open.
            if (!fault && array->problem() && array->typeName() == "unknown" && array->shape.empty())
                fault = array->problem()->within(printable(array->name));
            return true;
        });
        for (const Error& error : source->problems(m_job)) {
            m_listing.problems.push_back(error.within(printable(name)));
            fault = fault.value_or(error);
        }
        for (const Error& warning : source->warnings(m_job))
            m_listing.warnings.push_back(warning.within(printable(name)));
        for (const auto& [kind, count] : source->passedOver())
            m_listing.passedOver[kind] += count;
    }

    /// A number that is saved with each step, such as its loss, is an attribute there. It fills the gaps of
    /// an array of its name, as there is one where it is NaN. A float that changes gets a derived array.
    void addSavedNumbers() {
        std::map<std::string, std::vector<std::pair<size_t, double>>> saved;
        for (size_t step = 0; step < m_steps.size(); ++step) {
            const SourcePtr& source = m_steps[step].source;
            for (const Attribute& attribute : source ? source->attributes() : Attributes()) {
                if (const std::optional<double> number = attribute.value.real())
                    saved[attribute.name].emplace_back(step, *number);
            }
        }
        for (const auto& [name, numbers] : saved) {
            const auto [low, high] = std::ranges::minmax(numbers, {}, &std::pair<size_t, double>::second);
            const auto isFraction = [](const auto& each) { return each.second != std::floor(each.second); };
            if (!m_parts.has(name) &&
                (low.second == high.second || std::ranges::none_of(numbers, isFraction)))
                continue;
            std::vector<ArrayPtr>& parts = m_parts.of(name);
            if (std::ranges::any_of(parts, [](const ArrayPtr& part) { return part && !part->shape.empty(); }))
                continue;
            for (const auto& [step, number] : numbers) {
                Block value = Block::allocate(DType::Float64, {});
                value.writable<double>()[0] = number;
                parts[step] = parts[step] ? parts[step] : arrayOf(name, value);
            }
        }
    }

    void reportLeftOut() {
        for (size_t step = 0; const auto& [count, first] : m_leftOut) {
            const std::string& name = m_steps[step++].name;
            const std::string among = count > 1 ? fmt::format(", one of {} that are left out", count) : "";
            if (first)
                m_listing.problems.push_back(
                    Error(first->kind(), first->message() + among).within(printable(name)));
        }
    }

    const std::vector<Step>& m_steps;
    Job& m_job;
    std::shared_ptr<StepAxis> m_axis = std::make_shared<StepAxis>();
    PartsByName m_parts;
    /// For each step, how many of its arrays do not fit, and why the first does not.
    std::vector<std::pair<int64_t, std::optional<Error>>> m_leftOut;
    Listing m_listing;
};

} // namespace

SourcePtr stackedSource(std::vector<Step> steps, Job& job) {
    std::string key = "stack";
    for (const auto& [name, number, source, problem] : steps)
        key += fmt::format(" {} {} {} {}", inQuotes(name), number, fmt::ptr(source.get()),
                           problem ? inQuotes(problem->message()) : "");
    return sharedSource(key, [&] {
        SourcePtr arrays = listedSource(Stacker(steps, job).list());
        return std::make_shared<StackedSource>(std::move(arrays), std::move(steps));
    });
}

} // namespace tg
