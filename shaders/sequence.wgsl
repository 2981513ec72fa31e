// out = first, first + 1 and so on, held at last; or a copy of `words`.

fn run(item: u32) {
#if has.words
    out_set(item, words_get(item));
#else
    out_set(item, min(p.first + item, p.last));
#endif
}
