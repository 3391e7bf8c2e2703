/* Appended to CUDD's cuddInt.h by build.rs: constants that CUDD has no call to set. */
#ifndef RUSMV_TUNING_H
#define RUSMV_TUNING_H

/* Each link of a collision chain is a cache miss, so chains are kept short. */
#undef DD_MAX_SUBTABLE_DENSITY
#define DD_MAX_SUBTABLE_DENSITY 2

/* A manager is told of far more memory than there is, so that it never starts to collect
   garbage eagerly. These keep what it sets aside at the start small all the same. */
#undef DD_MAX_LOOSE_FRACTION
#define DD_MAX_LOOSE_FRACTION (1 << 22)
#undef DD_STASH_FRACTION
#define DD_STASH_FRACTION (1 << 30)

/* See memory.rs. A failed allocation gives NULL, which CUDD reports, and never exits. */
extern void *rusmv_allocate_nodes(size_t bytes);
extern void *rusmv_allocate_table(size_t bytes);
#undef ALLOC
#define ALLOC(type, count) ((type *) _Generic((type *) 0, \
    DdNode *: rusmv_allocate_nodes, default: rusmv_allocate_table)(sizeof(type) * (size_t) (count)))

/* Cache keys hold the addresses of functions. Only their offset in a page is the same on every run. */
#define RUSMV_STABLE(key) ((uint64_t) (ptruint) (key) >> 46 ? (ptruint) (key) & 0xfff : (ptruint) (key))
#undef ddCHash2
#define ddCHash2(o, f, g, s) \
    (((((unsigned) (ptruint) (f) + (unsigned) RUSMV_STABLE(o)) * DD_P1 + (unsigned) (ptruint) (g)) * DD_P2) >> (s))

#endif
