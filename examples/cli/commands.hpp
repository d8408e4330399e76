// The commands. Each has a source file of its own, and a place in the list in main.cpp.
#pragma once

#include "arguments.hpp"

namespace cli {

Command info_command();
Command print_command();
Command search_command();
Command weights_command();
Command draw_command();
Command check_command();
Command run_command();
Command compare_command();
Command test_command();
Command bench_command();
Command devices_command();
Command generate_command();
Command stream_command();
Command embed_command();
Command infer_command();
Command optimize_command();
Command convert_command();
Command quantize_command();
Command extract_command();

}  // namespace cli
