#pragma once

#include "core/formats/hdf5/helper/helper.h"

namespace tg::hdf5 {

/// One source's share of a few helpers, so that a folder of a thousand files does not take a thousand
/// processes. A request says all that it needs, so any helper can take it, and a dead one is replaced.
class HelperClient {
public:
    HelperClient();
    /// Ends the helpers that it has used, which frees what they keep of its files.
    ~HelperClient();
    HelperClient(const HelperClient&) = delete;
    HelperClient& operator=(const HelperClient&) = delete;

    /// Never given twice.
    uint64_t number() const { return m_number; }
    /// Several threads may call it, and take turns. A failure in the reply is thrown.
    wire::Reply run(const HelperRequest& call, const Job& job) const;

private:
    uint64_t m_number;
};

/// The words of a failure may come from a file.
Error printableError(const wire::Failure& failure);

} // namespace tg::hdf5
