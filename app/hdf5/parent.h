#pragma once

#include "app/hdf5/library.h"

// The program that started this one. Every file comes from it.
namespace tg::hdf5 {

/// Waits for the next request. Throws BrokenChannel when there will be none.
wire::Request receiveRequest();
void sendReply(const wire::Reply& reply);

/// Throws if there is such a file, or may be, and it cannot be used.
bool hasFile(const std::string& name);
Handle openFile(const std::string& name);
/// Access properties for a name that may lead through external links. Where libhdf5 cannot open an absolute
/// name it takes a namesake beside the file, which these allow only if the absolute one does not exist.
hid_t linkAccess();
/// Valid until the next call.
hid_t objectAt(const wire::ObjectAddress& place);
/// Frees what libhdf5 keeps for that object.
void closeObject();

/// Throws if the program finds fault with the chunk.
void haveChecked(wire::ChunkCheck check);
std::string haveDecoded(wire::Decoding decoding);

/// Where `read` would take a dataset's bytes from. None are moved.
wire::Extent extentReadBy(const std::function<void()>& read);

} // namespace tg::hdf5
