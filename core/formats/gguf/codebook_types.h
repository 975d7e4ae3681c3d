#pragma once

#include "core/formats/gguf/block_fields.h"

// Each decodes one block of a type whose levels are looked up in a table.
namespace tg::ggml {

void iq1S(In block, Out values);
void iq1M(In block, Out values);
void iq2XXS(In block, Out values);
void iq2XS(In block, Out values);
void iq2S(In block, Out values);
void iq3XXS(In block, Out values);
void iq3S(In block, Out values);
void iq4NL(In block, Out values);
void iq4XS(In block, Out values);
void mxfp4(In block, Out values);
void nvfp4(In block, Out values);

} // namespace tg::ggml
