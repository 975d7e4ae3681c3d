#pragma once

#include "core/formats/vineyard/client/connection.h"
#include "core/work/job.h"

namespace tg::vineyard {

/// Makes blobs and objects in one store. When it goes, it deletes all that it has not named.
class Upload {
public:
    using Write = std::function<void(std::string_view)>;

    Upload(const Address& address, Job& job);
    ~Upload();
    Upload(const Upload&) = delete;
    Upload& operator=(const Upload&) = delete;

    /// A sealed blob of the `size` bytes that `fill` writes, as JSON for a member of an object.
    std::string blob(int64_t size, const std::function<void(const Write&)>& fill);
    ObjectId object(std::string_view typeName, int64_t bytes, JsonMembers members);
    void persist(ObjectId object);
    /// From here on the object stays, with its members.
    void name(ObjectId object, const std::string& name);

private:
    ObjectId sharedBlob(int64_t size, const std::function<void(const Write&)>& fill);
    ObjectId sentBlob(int64_t size, const std::function<void(const Write&)>& fill);
    void discard();

    const Address m_address;
    Job& m_job;
    /// Is never cancelled: a request that is cut short could make something whose id we never learn.
    Job m_steady;
    Connection m_connection;
    /// In the order of their making, so an object comes after its members.
    std::vector<ObjectId> m_unnamed;
};

} // namespace tg::vineyard
