#pragma once

#include "core/base/location.h"
#include "core/io/stores/store.h"
#include "core/source/source.h"

namespace tg {

class KeptSources;
struct ExportRequest;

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
    /// The caller runs `Source::index` and follows revisions, so the source may open before it is listed.
    bool mayListLazily = false;
    /// If set, what the last opening of this folder made of its files. It outlives the call.
    KeptSources* kept = nullptr;
};

/// The reader of one kind of file or folder. Most have only the first two members.
struct Format {
    /// Decides by content, and cheaply: every format is asked about every input.
    bool (*recognises)(const Input&, Job&);
    /// Lists the arrays without reading their values.
    SourcePtr (*open)(const Input&, Job&);

    /// For a format whose header says where its file must end: the most bytes that a file which begins with
    /// `head` may have. Decompressing stops there.
    int64_t (*mostBytes)(std::string_view head) = nullptr;
    /// For a format with files that only their names tell from those of other formats. It is offered the
    /// file that the user named, with its store, not yet decompressed and without a `head`. Null declines.
    SourcePtr (*openByName)(const Input&, Job&) = nullptr;
    /// For a format with files that begin as a zip but are more than that. It is offered each file that
    /// begins so, before the zip is entered. Null declines.
    SourcePtr (*openBeyondZip)(const Input&, Job&) = nullptr;
    /// For a format that finds its files by name, and so can open a folder that cannot be listed, as on a
    /// web server: what such a folder is called in messages, as in "a Zarr store".
    std::string_view unlistedFolder;
};

/// A kind of address, such as "vineyard://…".
struct Scheme {
    std::string_view name; ///< As Location::scheme gives it.
    /// Null if it has `locate`.
    SourcePtr (*open)(const Location&, Job&) = nullptr;
    /// Given at least one item, all readable and differently named. Null if nothing can be written there.
    void (*write)(const ExportRequest&, const Location&, Job&) = nullptr;
    /// For addresses of files and folders, which then open as those on disk do.
    Place (*locate)(const Location&, Job&) = nullptr;
    /// If set, the window follows changes. The answer differs once the file, or one in the folder, has been
    /// written to, added or removed, and is 0 if it is gone. It reads no contents.
    size_t (*digest)(const Location&, Job&) = nullptr;
};

/// The first format that recognises the input opens it. Throws Unrecognised if none does.
SourcePtr openInput(const Input& input, Job& job);

/// Decompresses `file`, enters it if it is a zip, and opens what is inside.
SourcePtr openStoredFile(const StoredFile& file, const StorePtr& store, const std::string& key, int depth,
                         Job& job);

} // namespace tg
