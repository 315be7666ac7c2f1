#pragma once

// How often optimised code has run. It stays 0 in the baseline.
int get_trace_count(void);
