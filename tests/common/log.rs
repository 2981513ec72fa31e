//! A synthetic log, in which what is bought changes with time.

use rand::RngExt;

use super::rng;

pub const USERS: u32 = 400;

/// Rows of a user, an item and a time, from the oldest on. An item comes out every ten rows and sells
/// for a twentieth of the log, mostly to one quarter of the users.
pub fn purchases(rows: u32) -> Vec<[u32; 3]> {
    let mut rng = rng(5);
    let row = |time: u32| {
        let item = time / 10 + rng.random_range(0..rows / 200);
        let quarter = if rng.random_bool(0.9) { item % 4 } else { rng.random_range(0..4) };
        [4 * rng.random_range(0..USERS / 4) + quarter, item, 1_600_000_000 + 60 * time]
    };
    (0..rows).map(row).collect()
}

pub fn as_csv(rows: &[[u32; 3]]) -> String {
    let lines = rows.iter().map(|[user, item, time]| format!("u{user},i{item},{time}\n"));
    "user,item,timestamp\n".to_owned() + &lines.collect::<String>()
}
