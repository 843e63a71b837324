#include "level1.inc"
#include "level2.inc"
#include "level3.inc"
#include "extensions.inc"

#undef P
#undef p
#undef R
#undef r
