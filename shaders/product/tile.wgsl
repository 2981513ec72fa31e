// What one workgroup of an m x k by k x n product covers: a tile of the result, and one part of
// the k range, in quads of steps.
struct Tile {
    row: u32,
    col: u32,
    part: u32,
    first_step: u32,
    end_step: u32,
}

fn tile_of(group: u32) -> Tile {
    let part = group / (p.col_tiles * p.row_tiles);
    let first = part * p.part_quads;
    let end = min(first + p.part_quads, (p.k + 3u) / 4u);
    return Tile(group / p.col_tiles % p.row_tiles, group % p.col_tiles, part, first, end);
}
