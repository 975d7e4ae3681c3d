#include "core/formats/open_stack.h"

#include "core/formats/collection/collection.h"
#include "core/formats/collection/listing_changes.h"
#include "core/formats/collection/member_names.h"
#include "core/formats/kept_sources.h"
#include "core/formats/open_source.h"
#include "core/formats/outermost.h"
#include "core/formats/stack/step_plan.h"
#include "core/formats/stack/subfolder.h"
#include "core/formats/support/lone_array.h"
#include "core/io/cloud/hub.h"
#include "core/source/forwarding_source.h"
#include "core/source/shared_source.h"
#include "core/source/stacked_source.h"
#include "core/work/job.h"

#include <fmt/format.h>

#include <algorithm>

namespace tg {
namespace stack {
namespace {

/// The header field of an array in a step of several files, with the key of its own.
constexpr std::string_view stepFileField = "step file";

class StackInFolder final : public ForwardingSource {
public:
    StackInFolder(SourcePtr stack, Listing leftOut)
        : ForwardingSource(std::move(stack)), m_leftOut(std::move(leftOut)) {}

    /// Those of the steps come last, since the window shows the last.
    std::vector<Error> problems(Job& job) const override {
        std::vector<Error> all = m_leftOut.problems;
        std::ranges::move(ForwardingSource::problems(job), std::back_inserter(all));
        return all;
    }
    FileKinds passedOver() const override {
        FileKinds all = ForwardingSource::passedOver();
        for (const auto& [kind, count] : m_leftOut.passedOver)
            all[kind] += count;
        return all;
    }

private:
    Listing m_leftOut;
};

/// Keeps alive the sources whose addresses it is shared under.
class JoinedStep final : public ForwardingSource {
public:
    JoinedStep(SourcePtr joined, std::vector<Result<SourcePtr>> files)
        : ForwardingSource(std::move(joined)), m_files(std::move(files)) {}

private:
    std::vector<Result<SourcePtr>> m_files;
};

/// As if the user had named it, so that its arrays have the names that they then have.
SourcePtr openByItself(const StorePtr& store, const std::string& key, Job& job) {
    SourcePtr source;
    if (key.ends_with('/')) {
        source = openInput({.store = subfolderOf(store, key)}, job);
    } else if (const StoredFile file = store->open(key, job); file.bytes) {
        source = openOutermostFile(file, store, key, false, job);
    } else {
        fail(ErrorKind::Changed, "it has been deleted");
    }
    if (source->traits().hasRowGroups)
        fail(ErrorKind::Unsupported, "a file of records cannot be a step");
    source->index(job);
    if (key.ends_with('/') && !source->firstUseful(job) && source->problems(job).empty())
        fail(ErrorKind::Truncated, "it holds no tensors");
    return source;
}

/// The files of several families as one source, with a group for each.
SourcePtr joinedStep(const std::vector<std::string>& groups, const std::vector<std::string>& keys,
                     const std::vector<Result<SourcePtr>>& files, Job& job) {
    std::string identity = "step";
    for (size_t i = 0; i < files.size(); ++i)
        identity +=
            fmt::format(" {} {} {}", inQuotes(groups[i]), inQuotes(keys[i]),
                        files[i] ? fmt::to_string(fmt::ptr(files[i]->get())) : files[i].error().message());
    return sharedSource(identity, [&] {
        Listing all;
        for (size_t i = 0; i < files.size(); ++i) {
            if (!files[i])
                all.problems.push_back(files[i].error().within(printable(keys[i])));
            if (!files[i] || !*files[i])
                continue;
            const Source& file = **files[i];
            all.format = all.format.empty() ? file.format() : all.format;
            Listing own = seenFromOutside(listingOf(file, job), groups[i]);
            changeEach(own, [&](Array& array) { array.header.emplace_back(stepFileField, keys[i]); });
            for (const Attribute& attribute : file.attributes())
                own.attributes.emplace_back(groups[i] + "/" + attribute.name, attribute.value);
            append(all, std::move(own));
        }
        return std::make_shared<JoinedStep>(listedSource(std::move(all)), files);
    });
}

Step openStep(const StorePtr& store, const StepPlan& plan, const StepPlan::Step& planned, KeptSources* kept,
              Job& job) {
    std::vector<Result<SourcePtr>> files;
    Step step{.number = planned.number};
    for (const std::string& key : planned.keys) {
        const auto open = [&](const StorePtr& in, Job& opener) { return openByItself(in, key, opener); };
        const Result<SourcePtr>& file = files.emplace_back(attempt([&] {
            return key.empty() ? nullptr : kept ? kept->open(store, key, job, open) : open(store, job);
        }));
        // A lost connection says nothing about the step.
        if (!file && store->isRemote() && file.error().kind() == ErrorKind::Io)
            throw file.error().within(printable(key));
        if (step.name.empty() && !key.empty()) {
            step.name = key.substr(0, key.size() - (key.ends_with('/') ? 1 : 0));
            step.problem = file ? std::nullopt : std::optional(file.error());
        }
    }
    if (std::ranges::none_of(files, [](const Result<SourcePtr>& file) { return file && *file; }))
        return step;
    step.problem.reset();
    step.source = plan.groups.empty() ? *files[0] : joinedStep(plan.groups, planned.keys, files, job);
    return step;
}

/// The folder's address, in a form that a name may follow.
std::string extensibleFormOf(const Location& folder) {
    const std::string& given = folder.withSecrets();
    // A link may name no revision, and may have a query.
    if (const auto page =
            folder.scheme().starts_with("http") ? cloud::HubAddress::ofPage(given) : std::nullopt)
        return fmt::format("hf://{}/{}@{}/{}", page->type, page->repository, cloud::encoded(page->revision),
                           page->path);
    const bool isHome = folder.scheme() == "ssh" && given.find('/', given.find("://") + 3) == given.npos;
    return isHome ? given + "/~" : given;
}

} // namespace
} // namespace stack

SourcePtr openStack(const Location& location, Job& job, KeptSources* kept) {
    return within(printable(location.text()), [&] {
        const StorePtr store = folderAt(location, job);
        if (!store)
            fail(ErrorKind::Usage, "--stack needs a folder that can be listed, and there is none here");
        const stack::StepPlan plan = stack::planSteps(*store, job);
        std::vector<Step> steps(plan.steps.size());
        job.forEach(
            std::ssize(steps),
            [&](int64_t i) { steps[i] = stack::openStep(store, plan, plan.steps[i], kept, job); },
            store->isRemote() ? Workload::Waiting : Workload::Decoding);
        if (std::ranges::all_of(steps, [](const Step& step) { return step.problem.has_value(); }))
            throw steps[0].problem->within(printable(steps[0].name));
        SourcePtr arrays = stackedSource(std::move(steps), job);
        return std::make_shared<stack::StackInFolder>(std::move(arrays),
                                                      stack::listLeftOut(*store, plan, job));
    });
}

PlaceInStep placeInStep(const Location& folder, const Step& step, const std::string& array, Job& job) {
    const std::string given = stack::extensibleFormOf(folder);
    const auto below = [&](std::string_view key) {
        return Location(fmt::format("{}{}{}", given, given.ends_with('/') ? "" : "/",
                                    key.substr(0, key.find_last_not_of('/') + 1)));
    };
    const ArrayPtr own = step.source ? step.source->find(array, job) : nullptr;
    const std::optional<AttributeValue> file = own ? own->header.find(stack::stepFileField) : std::nullopt;
    if (!file)
        return {below(step.name), own ? std::optional(array) : std::nullopt};
    const size_t slash = array.find('/');
    return {below(file->string().value_or(step.name)),
            slash != std::string::npos ? array.substr(slash + 1) : std::string(unnamedArray)};
}

int64_t looksLikeRun(const Location& location, Job& job) {
    const auto plan = attempt([&] {
        const StorePtr store = folderAt(location, job);
        return store ? stack::planSteps(*store, job) : stack::StepPlan();
    });
    return plan && plan->isRun && plan->steps.size() > 1 ? std::ssize(plan->steps) : 0;
}

} // namespace tg
