// One Adam step: on every row, or with `next`, only on the rows that a scatter wrote.
#include "common/adam"
#if has.next
#include "common/picks"
#endif

fn run(item: u32) {
    let index = item / QUADS;
#if has.next
    if owns_row(index) {
        adam(local_row(index), item % QUADS);
    }
#else
    adam(index, item % QUADS);
#endif
}
