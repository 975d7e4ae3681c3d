#include "core/formats/hdf5/helper/helper_client.h"

#include "core/array/array.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QScopeGuard>

#include <set>

namespace tg::hdf5 {
namespace {

struct Slot {
    std::unique_ptr<Helper> helper; ///< Its user's alone, while it has one.
    uint64_t user = 0;
    std::set<uint64_t> served;
    bool isRetired = false;
};

struct Pool {
    std::mutex mutex;
    std::condition_variable freed;
    /// More than one is started only while several sources are busy at once.
    std::array<Slot, 8> places;

    /// Null while the client has one in use, or all are taken.
    Slot* freeSlotFor(uint64_t client) {
        const auto merit = [&](const Slot& slot) {
            return slot.user != 0 ? 0 : !slot.helper ? 1 : slot.served.contains(client) ? 3 : 2;
        };
        Slot& best = *std::ranges::max_element(places, {}, merit);
        return best.user == 0 && std::ranges::count(places, client, &Slot::user) == 0 ? &best : nullptr;
    }

    static void tidy(Slot& slot) {
        if (slot.user == 0 && (slot.isRetired || !slot.helper))
            slot = {};
    }
};

Pool& pool() {
    static Pool shared;
    return shared;
}

wire::Reply runIn(std::unique_ptr<Helper>& place, const HelperRequest& call, const Job& job) {
    const bool isFresh = !place;
    std::unique_ptr<Helper> helper = isFresh ? std::make_unique<Helper>() : std::move(place);
    try {
        wire::Reply reply = helper->run(call, job);
        place = std::move(helper);
        return reply;
    } catch (const BrokenChannel&) {
        helper->end();
        if (isFresh || helper->gotStuck())
            throw helper->fate();
    }
    // An earlier request may have done the harm, so a new helper gets a try.
    helper.reset();
    return runIn(place, call, job);
}

} // namespace

HelperClient::HelperClient() : m_number(newSerial()) {}

HelperClient::~HelperClient() {
    const std::scoped_lock lock(pool().mutex);
    for (Slot& slot : pool().places) {
        slot.isRetired = slot.isRetired || slot.served.contains(m_number);
        Pool::tidy(slot);
    }
}

wire::Reply HelperClient::run(const HelperRequest& call, const Job& job) const {
    job.checkCancelled();
    Slot* slot = nullptr;
    std::unique_lock lock(pool().mutex);
    job.wait(pool().freed, lock, [&] { return (slot = pool().freeSlotFor(m_number)) != nullptr; });
    slot->user = m_number;
    slot->served.insert(m_number);
    lock.unlock();
    const auto release = qScopeGuard([&] {
        lock.lock();
        slot->user = 0;
        Pool::tidy(*slot);
        pool().freed.notify_all();
    });
    wire::Reply reply = runIn(slot->helper, call, job);
    if (reply.has_failure())
        throw printableError(reply.failure());
    return reply;
}

Error printableError(const wire::Failure& failure) {
    return {unpack(failure).kind(), printable(failure.message())};
}

} // namespace tg::hdf5
