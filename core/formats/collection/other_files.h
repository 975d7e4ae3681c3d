#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

// What becomes of the files in a folder or zip that give no array. A note or a log is passed over.
// Anything that may hold tensors is a problem, since an answer would not cover it.
namespace tg {

/// Whether its own name, or that of a folder on the way, begins with a dot.
bool isHiddenKey(const std::string& key);
/// Whether the name alone says that it is a note, a log, a picture or the like.
bool isNamedAsNote(const std::string& key);

/// Whether the name says that it holds arrays.
bool isNamedAsData(const std::string& key);
/// Whether its name, or that of a folder on the way, is one that programs give to a log of metrics.
bool isNamedAsLog(const std::string& key);
/// As numpy.savetxt and our own export write a matrix. A log of metrics has a header that is no comment.
bool isTableOfNumbers(const std::string& key, std::string_view head);

/// Figures, logs and notes are in formats that we read, and yet seldom what a folder is opened for.
enum class FileRole { Arrays, Picture, Text };
FileRole roleOf(const Format& format);

Listing unread(const std::string& key, const std::string& reason);
Listing passOver(const std::string& key);
/// For a file that no format recognises, which begins with `head` once it is unpacked.
Listing foreignFile(const std::string& key, std::string_view head);
/// For a hidden file or folder on disk, which is never read.
Listing hiddenFile(const Store& store, const std::string& key, Job& job);

} // namespace tg
