#include "core/formats/stack/step_plan.h"

#include "core/formats/collection/collection.h"
#include "core/formats/collection/other_files.h"
#include "core/formats/stack/step_names.h"
#include "core/io/stores/remote_folder.h"
#include "core/work/job.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace tg::stack {
namespace {

using Kind = StepName::Kind;
/// Names in their natural order.
using Family = std::vector<StepName>;

/// As deep as "lightning_logs/version_0/checkpoints".
constexpr int deepestSteps = 3;

std::vector<std::string> entriesOf(const Store& store, const std::string& folder, Job& job) {
    std::vector<std::string> names = store.namesIn(folder, job);
    std::ranges::move(store.linkedFoldersIn(folder, job), std::back_inserter(names));
    if (std::ssize(names) > limits::folderFiles)
        fail(ErrorKind::OverLimit, "the folder holds more than the limit of {} files",
             formatCount(limits::folderFiles));
    return names;
}

bool marksZarr(const std::string& name) {
    return name == ".zarray" || name == ".zgroup" || name == "zarr.json";
}

/// By the names in it, at any depth. One that cannot be listed may.
bool holdsTensors(const Store& store, const std::string& folder, Job& job) {
    const auto names = attempt([&] { return store.namesIn(folder, job); });
    if (!names || std::ranges::count(folder, '/') > limits::nesting)
        return true;
    const auto showsThem = [&](const std::string& name) {
        return marksZarr(name) || isNamedAsData(name) || name.ends_with(".pth.tar");
    };
    return std::ranges::any_of(*names, showsThem) ||
           std::ranges::any_of(*names, [&](const std::string& name) {
               return name.ends_with('/') && !isHiddenKey(name) && holdsTensors(store, folder + name, job);
           });
}

/// The largest first.
std::vector<Family> familiesBy(const Family& names, std::string StepName::*key,
                               const std::function<bool(const StepName&)>& isWanted) {
    std::map<std::string, Family> byKey;
    for (const StepName& name : names) {
        if (isWanted(name))
            byKey[name.*key].push_back(name);
    }
    std::vector<Family> families;
    for (auto& [text, family] : byKey)
        families.push_back(std::move(family));
    std::ranges::stable_sort(families, std::greater(), [](const Family& family) { return family.size(); });
    return families;
}

StepPlan planOf(const Family& family, const std::string& folder) {
    const std::optional<std::vector<int64_t>> numbers = stepNumbers(family);
    StepPlan plan;
    for (int64_t position = 0; const StepName& name : family) {
        plan.steps.push_back({numbers ? (*numbers)[position] : position, {folder + name.name}});
        ++position;
    }
    return plan;
}

/// The largest family, with those that were saved along with it, as "optim_100.pt" is with "model_100.pt".
StepPlan planOfFamilies(const std::vector<Family>& families, const std::string& folder) {
    const Family& largest = families[0];
    const std::vector<int64_t> own = stepNumbers(largest).value_or(std::vector<int64_t>());
    const std::set<int64_t> known(own.begin(), own.end());
    // By pattern, so that their order does not depend on which is ahead.
    std::map<std::string, std::pair<const Family*, std::vector<int64_t>>> joined;
    std::multiset<std::string> stems;
    for (const Family& family : families) {
        const auto numbers = stepNumbers(family).value_or(std::vector<int64_t>());
        const auto shared =
            std::ranges::count_if(numbers, [&](int64_t each) { return known.contains(each); });
        if (2 * shared >= std::ssize(largest) && (&family == &largest || !family[0].isAlias)) {
            joined[family[0].pattern] = {&family, numbers};
            stems.insert(family[0].stem);
        }
    }
    StepPlan plan;
    if (joined.size() < 2) {
        plan = planOf(largest, folder);
        plan.isRun = true;
        return plan;
    }
    std::map<int64_t, std::vector<std::string>> keys;
    for (const auto& [pattern, member] : joined) {
        const auto& [family, numbers] = member;
        for (size_t i = 0; i < numbers.size(); ++i)
            keys.try_emplace(numbers[i], joined.size()).first->second[plan.groups.size()] =
                folder + (*family)[i].name;
        const StepName& first = family->front();
        std::string group = first.stem;
        if (group.empty() || stems.count(group) > 1)
            group += first.extension;
        std::erase(group, '/');
        plan.groups.push_back(group.empty() ? "folder" : group);
    }
    for (auto& [number, files] : keys)
        plan.steps.push_back({number, std::move(files)});
    plan.isRun = true;
    return plan;
}

class Planner {
public:
    Planner(const Store& store, std::string folder, Job& job)
        : m_store(store), m_folder(std::move(folder)), m_job(job) {
        std::vector<std::string> names = entriesOf(store, m_folder, job);
        std::ranges::sort(names, naturallyBefore);
        for (const std::string& name : names) {
            job.checkCancelled();
            m_names.push_back(StepName::parse(name));
        }
        m_numbered = familiesBy(m_names, &StepName::pattern, [](const StepName& name) {
            // Lightning numbers its runs so.
            const bool mayBeStep =
                name.kind == Kind::Tensors || (name.kind == Kind::Folder && name.stem != "version");
            return mayBeStep && !name.numbers.empty();
        });
        // The newest folder may still be empty, so one speaks for its family.
        std::erase_if(m_numbered, [&](const Family& family) {
            return family[0].kind == Kind::Folder &&
                   std::ranges::none_of(family, [&](const StepName& name) { return isTensorFolder(name); });
        });
    }

    /// Several numbered steps of tensors, here or in a folder below.
    std::optional<StepPlan> run() {
        if (!m_numbered.empty() && m_numbered[0].size() > 1)
            return planOfFamilies(m_numbered, m_folder);
        return below(&Planner::run);
    }

    /// One numbered step, as when a run has just begun.
    std::optional<StepPlan> firstStep() {
        if (m_numbered.empty())
            return below(&Planner::firstStep);
        // A copy of it may be numbered too.
        std::ranges::stable_partition(m_numbered, [](const Family& family) { return !family[0].isAlias; });
        return planOfFamilies(m_numbered, m_folder);
    }

    /// At least so many files of one extension, or folders, whatever they are called.
    std::optional<StepPlan> alike(Kind kind, size_t least) {
        const std::vector<Family> families =
            familiesBy(m_names, &StepName::extension, [&](const StepName& name) {
                return name.kind == kind && (m_numbered.empty() || !name.isAlias) &&
                       (kind != Kind::Folder || isTensorFolder(name));
            });
        if (families.empty() || families[0].size() < least)
            return std::nullopt;
        return planOf(families[0], m_folder);
    }

    std::optional<StepPlan> numberedOthers() const {
        const std::vector<Family> families =
            familiesBy(m_names, &StepName::pattern, [](const StepName& name) {
                return name.kind == Kind::Other && !name.numbers.empty();
            });
        if (families.empty() || families[0].size() < 2)
            return std::nullopt;
        StepPlan plan = planOfFamilies(families, m_folder);
        plan.isRun = false;
        return plan;
    }

    bool isZarrGroup() const { return std::ranges::any_of(m_names, marksZarr, &StepName::name); }

    /// Whether the numbered names are the files of one step, as "model_1.pt" and "optim_1.pt" are.
    bool isOneStep() const {
        return m_numbered.size() > 1 &&
               planOfFamilies(m_numbered, m_folder).groups.size() == m_numbered.size();
    }

private:
    bool isTensorFolder(const StepName& name) const {
        return name.kind == Kind::Folder && holdsTensors(m_store, m_folder + name.name, m_job);
    }

    std::optional<StepPlan> below(std::optional<StepPlan> (Planner::*find)()) const {
        std::optional<StepPlan> found;
        std::string where;
        for (const StepName& name : std::ranges::count(m_folder, '/') < deepestSteps ? m_names : Family()) {
            // The numbered files inside a step, such as those of its ranks, are no steps.
            const bool isStep = std::ranges::any_of(
                m_numbered, [&](const Family& family) { return family[0].pattern == name.pattern; });
            if (isStep || name.isAlias || name.extension != "/" || !isTensorFolder(name))
                continue;
            Result<Planner> inner = attempt([&] { return Planner(m_store, m_folder + name.name, m_job); });
            std::optional<StepPlan> plan = inner ? ((*inner).*find)() : std::nullopt;
            if (plan && found)
                fail(ErrorKind::Usage, "both {} and {} hold steps; open one of them as the stack",
                     inQuotes(where), inQuotes(m_folder + name.name));
            if (plan)
                std::tie(found, where) = std::pair(std::move(plan), m_folder + name.name);
        }
        return found;
    }

    const Store& m_store;
    std::string m_folder;
    Job& m_job;
    Family m_names;
    std::vector<Family> m_numbered;
};

/// Lists what lies beside the steps, and beside the folders that lead to them.
class LeftOut {
public:
    LeftOut(const Store& store, const StepPlan& plan, Job& job) : m_store(store), m_job(job) {
        for (const StepPlan::Step& step : plan.steps)
            m_steps.insert(step.keys.begin(), step.keys.end());
        m_steps.erase("");
    }

    Listing in(const std::string& folder) const {
        Listing listing;
        for (const std::string& name : entriesOf(m_store, folder, m_job)) {
            m_job.checkCancelled();
            const std::string key = folder + name;
            const auto next = m_steps.lower_bound(key);
            if (next == m_steps.end() || !(*next == key || (key.ends_with('/') && next->starts_with(key))))
                append(listing, verdictOn(key, name));
            else if (*next != key)
                append(listing, in(key));
        }
        return listing;
    }

private:
    Listing verdictOn(const std::string& key, const std::string& name) const {
        const auto passOverAs = [](const char* kind) { return Listing{.passedOver = {{kind, 1}}}; };
        const Kind kind = StepName::parse(name).kind;
        if (kind == Kind::Temporary)
            return passOverAs("temporary");
        if (isHiddenKey(key))
            return hiddenFile(m_store, key, m_job);
        if (isLinkToStep(key))
            return passOverAs("link");
        if (key.ends_with('/') ? holdsTensors(m_store, key, m_job) : mayHoldTensors(key, kind))
            return unread(key, "it is not one of the steps, so the stack leaves it out; open it by itself");
        return key.ends_with('/') ? passOverAs("folder") : passOver(key);
    }

    bool mayHoldTensors(const std::string& key, Kind kind) const {
        if (kind == Kind::Tensors || isNamedAsData(key))
            return true;
        if (kind != Kind::Other || isNamedAsNote(key))
            return false;
        const auto isForeign = attempt([&] {
            const ByteSourcePtr file = m_store.open(key, m_job).bytes;
            return file && !foreignFile(key, file->peek(0, KiB, m_job)).problems.empty();
        });
        return !isForeign || *isForeign;
    }

    bool isLinkToStep(const std::string& key) const {
        namespace fs = std::filesystem;
        if (const RemoteFolder* remote = remoteFolderOf(m_store)) {
            const fs::path target = remote->realPathOf(key, m_job);
            return !target.empty() && target != (remote->realPathOf(".", m_job) / key / "").parent_path() &&
                   std::any_of(m_steps.rbegin(), m_steps.rend(), [&](const std::string& step) {
                       return remote->realPathOf(step, m_job) == target;
                   });
        }
        const std::optional<std::string> path =
            m_store.pathOnDisk(key.substr(0, key.find_last_not_of('/') + 1));
        std::error_code ignored;
        if (!path || !(fs::is_symlink(*path, ignored) ||
                       (fs::is_regular_file(*path, ignored) && fs::hard_link_count(*path, ignored) > 1)))
            return false;
        // The newest is the likeliest.
        return std::any_of(m_steps.rbegin(), m_steps.rend(), [&](const std::string& step) {
            return fs::equivalent(*path, m_store.pathOnDisk(step).value_or(""), ignored);
        });
    }

    const Store& m_store;
    Job& m_job;
    std::set<std::string> m_steps;
};

} // namespace

StepPlan planSteps(const Store& store, Job& job) {
    Planner root(store, "", job);
    std::optional<StepPlan> plan = root.run();
    if (plan && root.isZarrGroup()) // Its numbered members are more often the levels of a pyramid.
        plan->isRun = false;
    const auto orElse = [&](const auto& find) { plan = plan ? std::move(plan) : find(); };
    orElse([&] { return root.isOneStep() ? std::nullopt : root.alike(Kind::Tensors, 2); });
    orElse([&] { return root.firstStep(); });
    orElse([&] { return root.numberedOthers(); });
    for (const size_t least : {2, 1}) {
        for (const Kind kind : {Kind::Tensors, Kind::Folder, Kind::Other})
            orElse([&] { return root.alike(kind, least); });
    }
    if (!plan)
        fail(ErrorKind::Usage, "it has no files to stack, such as step_100.pt and step_200.pt");
    if (std::ssize(plan->steps) > limits::parts)
        fail(ErrorKind::OverLimit, "it has more than the limit of {} steps", formatCount(limits::parts));
    return std::move(*plan);
}

Listing listLeftOut(const Store& store, const StepPlan& plan, Job& job) {
    return LeftOut(store, plan, job).in("");
}

} // namespace tg::stack
