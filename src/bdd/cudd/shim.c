/* What the Rust side needs from CUDD's private manager. */
#include "util.h"
#include "cuddInt.h"

/* Work is counted, not timed, and CUDD would otherwise make a system call at every poll. */
long util_cpu_time(void) { return 0; }

/* The level of each variable. The table moves when a variable is added. */
const int *rusmv_levels(DdManager *dd) { return dd->perm; }

/* Nodes live in an arena, which CUDD must not free. */
void rusmv_quit(DdManager *dd) {
    dd->memoryList = NULL;
    Cudd_Quit(dd);
}
