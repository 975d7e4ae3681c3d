#pragma once

#include <map>
#include <string>

// The files in which tokenizers keep their tokens. Each parser throws Damaged, or OverLimit for an id.
namespace tg {

struct Vocabulary {
    /// By their ids, as people read them: a space is a space, and a byte that is no whole character is
    /// "<0xE2>".
    std::map<int64_t, std::string> tokens;
    /// How many ids there are without the tokens that were added after training, for which a model may lack
    /// rows.
    int64_t trained = 0;

    int64_t size() const { return tokens.empty() ? 0 : tokens.rbegin()->first + 1; }
    /// `stored` is as a tokenizer spells it, with a character for each byte if it `isByteLevel`.
    void add(int64_t id, std::string_view stored, bool isByteLevel);
};

/// Of Hugging Face's tokenizers: BPE, WordPiece, WordLevel or Unigram, with its added tokens.
Vocabulary parseTokenizerJson(std::string_view text);
/// An object of tokens and their ids. `added` is the text of added_tokens.json, which has that form too, or
/// empty.
Vocabulary parseVocabJson(std::string_view text, std::string_view added);
/// A token on each line.
Vocabulary parseVocabText(std::string_view text);

} // namespace tg
