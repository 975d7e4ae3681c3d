#include "core/io/stores/tar_store.h"

#include "core/io/stores/key_index.h"
#include "core/io/stores/tar_contents.h"
#include "core/io/stores/tar_walker.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <deque>
#include <filesystem>
#include <unordered_map>

namespace tg {
namespace {

class WalkedTar final : public TarStore {
public:
    WalkedTar(const ByteSourcePtr& file, MemberTally tally)
        : TarStore(std::move(tally)), m_contents(tarContents(file)), m_walker(file) {}

    StoreKind kind() const override { return StoreKind::Tar; }

    std::vector<std::string> keys(Job& job) const override {
        const auto lock = walkedTo(INT64_MAX, job);
        std::vector<std::string> keys;
        keys.reserve(m_members.size());
        for (const Member& member : m_members) {
            if (!isLinkToFolder(member))
                keys.push_back(keyOf(member));
        }
        return keys;
    }

    std::vector<std::string> namesIn(const std::string& folder, Job& job) const override {
        auto lock = walkedTo(INT64_MAX, job);
        if (!m_index) {
            lock.unlock();
            KeyIndex index(keys(job));
            lock.lock();
            if (!m_index)
                m_index = std::move(index);
        }
        return m_index->namesIn(folder);
    }

    StoredFile open(const std::string& key, Job& job) const override {
        const auto lock = walkedTo(INT64_MAX, job);
        const auto found = m_byName.find(key);
        if (found == m_byName.end() || isLinkToFolder(*found->second))
            return {};
        return {bytesOf(*found->second), {}};
    }

    std::vector<TarMember> members(int64_t first, int64_t most, Job& job) const override {
        std::vector<TarMember> members;
        for (int64_t number = first; number - first < most; ++number) {
            auto lock = walkedTo(number + 1, job);
            if (number >= std::ssize(m_members))
                break;
            const Member& member = m_members[number];
            if (member.isLink && !m_hasEnded && !followed(member)) {
                lock.unlock();
                lock = walkedTo(INT64_MAX, job);
            }
            members.push_back(TarMember{member.name, attempt([&] { return bytesOf(member); })});
        }
        return members;
    }

    std::vector<Error> problems(Job& job) const override {
        const auto lock = walkedTo(INT64_MAX, job);
        return m_problems;
    }

private:
    /// There may be millions, so what few of them have lies elsewhere.
    struct Member {
        std::string name;
        int64_t offset = 0;
        int64_t size = 0;
        bool isLink = false;
    };

    /// The lock is given up between members, so that those that are known can be had meanwhile.
    std::unique_lock<std::mutex> walkedTo(int64_t count, Job& job) const {
        std::unique_lock lock(m_mutex);
        const auto isFarEnough = [&] { return m_hasEnded || std::ssize(m_members) >= count; };
        while (!isFarEnough()) {
            if (m_isWalking) {
                job.wait(m_stepped, lock, [&] { return !m_isWalking || isFarEnough(); });
                continue;
            }
            m_isWalking = true;
            lock.unlock();
            Result<std::optional<TarEntry>> entry = capture([&] { return m_walker.next(job); });
            lock.lock();
            m_isWalking = false;
            m_stepped.notify_all();
            if (entry && *entry)
                add(std::move(**entry));
            else
                end(entry ? nullptr : &entry.error());
        }
        if (m_refusal)
            throw *m_refusal;
        return lock;
    }

    void add(TarEntry entry) const {
        if (const auto counted = attempt([&] { tally().require(std::ssize(m_members) + 1); }); !counted) {
            m_refusal = counted.error();
            m_hasEnded = true;
            return;
        }
        Member& member = m_members.emplace_back(Member{std::move(entry.name), entry.offset, entry.size});
        if (entry.fault)
            m_faults.emplace(&member, *entry.fault);
        const auto original = m_byName.find(entry.target);
        if (entry.kind == TarEntry::Kind::HardLink && original != m_byName.end()) {
            takeContents(member, *original->second);
        } else if (entry.kind != TarEntry::Kind::File) {
            const std::filesystem::path from(entry.kind == TarEntry::Kind::HardLink ? "" : member.name);
            member.isLink = true;
            m_targets[&member] = (from.parent_path() / entry.target).lexically_normal();
        }
        // A name means the last member that has it, as when the tar is unpacked.
        if (const auto [named, isNew] = m_byName.try_emplace(member.name, &member); !isNew)
            m_replaced.push_back(std::exchange(named->second, &member));
    }

    void takeContents(Member& link, const Member& original) const {
        link.offset = original.offset;
        link.size = original.size;
        link.isLink = original.isLink;
        if (original.isLink)
            m_targets[&link] = m_targets.at(&original);
        if (const auto fault = m_faults.find(&original); fault != m_faults.end())
            m_faults.emplace(&link, fault->second);
    }

    /// `damage` is null at the archive's proper end.
    void end(const Error* damage) const {
        if (damage && !damage->isDamage() && damage->kind() != ErrorKind::OverLimit)
            throw *damage;
        m_hasEnded = true;
        if (damage && m_members.empty())
            m_refusal = *damage;
        else if (damage)
            m_problems.emplace_back(damage->kind(), damage->message() + "; what follows could not be listed");
        std::unordered_map<std::string, int> copies;
        for (const Member* member : m_replaced) {
            std::string& key = m_replacedKeys[member];
            do
                key = replacedKey(member->name, ++copies[member->name]);
            while (m_byName.contains(key));
            m_byName.emplace(key, member);
        }
        if (m_targets.empty())
            return;
        std::vector<std::string> names;
        for (const Member& member : m_members)
            names.push_back(member.name);
        m_names = KeyIndex(std::move(names));
    }

    const std::string& keyOf(const Member& member) const {
        const auto replaced = m_replacedKeys.find(&member);
        return replaced != m_replacedKeys.end() ? replaced->second : member.name;
    }

    /// Null if it leads to no file. `last` gets the name at which the search ended.
    const Member* followed(const Member& start, std::string* last = nullptr) const {
        constexpr int mostLinks = 40;
        const Member* member = &start;
        for (int step = 0; member && member->isLink; ++step) {
            const std::string& target = m_targets.at(member);
            const auto found = m_byName.find(target);
            member = found != m_byName.end() && step < mostLinks ? found->second : nullptr;
            if (last)
                *last = target;
        }
        return member;
    }

    /// What lies behind it is listed under its own names.
    bool isLinkToFolder(const Member& member) const {
        std::string target;
        return member.isLink && !followed(member, &target) &&
               (target == "." || m_names.hasFolder(target.ends_with('/') ? target : target + '/'));
    }

    ByteSourcePtr bytesOf(const Member& named) const {
        std::string target;
        const Member* member = followed(named, &target);
        if (!member)
            fail(ErrorKind::Unsupported, "it is a link to {}, which is no file in the tar", inQuotes(target));
        if (const auto fault = m_faults.find(member); fault != m_faults.end())
            throw fault->second;
        return rangeOf(m_contents, member->offset, member->size);
    }

    ByteSourcePtr m_contents;
    mutable TarWalker m_walker; ///< For the thread that has set `m_isWalking`.

    mutable std::mutex m_mutex; // Guards what follows.
    mutable std::condition_variable m_stepped;
    mutable bool m_isWalking = false;
    mutable bool m_hasEnded = false;
    mutable std::deque<Member> m_members;
    mutable std::unordered_map<std::string_view, const Member*> m_byName;
    mutable std::unordered_map<const Member*, Error> m_faults;
    mutable std::unordered_map<const Member*, std::string> m_targets;
    mutable std::vector<const Member*> m_replaced;
    mutable std::unordered_map<const Member*, std::string> m_replacedKeys;
    mutable KeyIndex m_names; ///< Empty unless there are links.
    mutable std::optional<KeyIndex> m_index;
    mutable std::vector<Error> m_problems;
    mutable std::optional<Error> m_refusal;
};

} // namespace

std::shared_ptr<const TarStore> tarStore(ByteSourcePtr file, MemberTally tally) {
    return std::make_shared<WalkedTar>(std::move(file), std::move(tally));
}

} // namespace tg
