#include <stdio.h>

void tessera_trace(void) { puts("traced"); }
