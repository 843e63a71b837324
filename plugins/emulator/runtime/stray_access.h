// Names the one cause of an access to memory that a kernel may not touch.
#pragma once

#include "finding.h"
#include "region.h"

namespace gpulab::emulator {

class Block;

// "element 7 of NAME (64 elements of 4 bytes)"
std::string describe_part(Region part, Region whole, const std::string& name);

// For the block's running thread. `verb` is like "reads".
Finding explain_stray_access(const Block& block, Region range, const char* verb, Place place);

} // namespace gpulab::emulator
