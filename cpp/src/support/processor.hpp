// Which vector instructions an x86-64 processor has.
#pragma once

namespace entrospan::detail {

/// Whether the processor has these instructions, and the system saves their registers.
bool supports_avx2();
bool supports_avx512();

}  // namespace entrospan::detail
