#pragma once

#include "core/formats/arrow/wire/messages.h"
#include "core/formats/helper/helper_pool.h"
#include "core/io/bytes/byte_source.h"

namespace tg::columnar {

/// Throws Unsupported if this build has none.
HelperProgram arrowHelper();

/// The helper's next frame, without the Reply that it begins with.
struct Frame {
    Reply kind = Reply::Answer;
    Bytes content;

    static Frame from(const os::Channel& channel);
    Unpacker unpacker() const { return Unpacker(content.text()); }
    /// Throws the failure, if it is one.
    const Bytes& answer() const;
};

/// A file that the helpers read. Any thread may use it.
class ServedFile {
public:
    ServedFile(ByteSourcePtr bytes, Container container, Job& job);

    Container container() const { return m_identity.container; }
    const ByteSource& bytes() const { return *m_bytes; }
    /// Fills in which file the request is about. `mustTakeTurns` is for a column that is dear to enter.
    Bytes ask(Task task, Request request, bool mustTakeTurns, Job& job) const;

private:
    ByteSourcePtr m_bytes;
    Request m_identity;
    std::shared_ptr<HelperPool> m_helpers;
};

/// The helper reads damaged files, so it may send nonsense.
template <typename T> T unpacked(const Bytes& answer) {
    try {
        return Unpacker(answer.text()).take<T>();
    } catch (const os::BrokenChannel&) {
        fail(ErrorKind::Damaged, "it is damaged: Apache Arrow gave nonsense for it");
    }
}

} // namespace tg::columnar
