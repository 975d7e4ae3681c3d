#pragma once

#include "core/formats/format.h"
#include "core/formats/picture_folder/gathered_rows.h"
#include "core/formats/picture_folder/layout.h"
#include "core/source/listed_source.h"

namespace tg::picture_folder {

/// The tables that say more about the pictures, joined to them by file name.
class Metadata {
public:
    /// Takes the files that it joins out of `others`, and adds what is wrong with them to `listing`.
    Metadata(const Input& input, const Layout& layout, std::vector<std::string>& others, Listing& listing,
             Job& job);

    /// Those of the tables that have a row for some picture in the layout's `number`th group.
    std::vector<Array> columnsOf(size_t number) const;

private:
    class PictureIndex;

    void join(const Input& input, const std::string& key, const PictureIndex& index, Listing& listing,
              Job& job);

    std::vector<Table> m_tables;
    /// By group and picture.
    std::vector<std::shared_ptr<std::vector<RowRef>>> m_rows;
};

} // namespace tg::picture_folder
