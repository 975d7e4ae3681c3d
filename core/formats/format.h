#pragma once

#include "core/io/stores/store.h"
#include "core/source/source.h"

namespace tg {

/// What a format is shown: one file, already decompressed, or a whole folder or zip.
struct Input {
    /// Null bytes for a folder or zip.
    StoredFile file;
    /// The first bytes of `file`, at most 1 KiB.
    std::string head;
    /// The folder or zip itself, or else the one in which the file lies. May be null for a file.
    StorePtr store;
    /// The file's key in `store`. It may lead to a file's companions, but never decides its format.
    std::string key;
    /// How many folders and zips lie around it.
    int depth = 0;
};

struct Format {
    /// Decides by content, and cheaply: every format is asked about every input.
    bool (*recognises)(const Input&, Job&);
    /// Lists the arrays without reading their values.
    SourcePtr (*open)(const Input&, Job&);
};

/// The first format that recognises the input opens it. Throws Unrecognised if none does.
SourcePtr openInput(const Input& input, Job& job);

/// Decompresses `file`, enters it if it is a zip, and opens what is inside.
SourcePtr openStoredFile(const StoredFile& file, const StorePtr& store, const std::string& key, int depth,
                         Job& job);

} // namespace tg
