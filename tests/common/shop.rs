//! A synthetic shop, in which each customer buys mostly in one department.

use rand::RngExt;

use super::rng;

pub const DEPARTMENTS: u32 = 6;
pub const CUSTOMERS: u32 = 240;
/// Those that have been bought. Later ones have only features.
pub const SOLD_ITEMS: u32 = 300;

/// A number of a customer or an item, in the department of `own`.
fn in_department_of(own: u32, drawn: u32) -> u32 {
    drawn - drawn % DEPARTMENTS + own % DEPARTMENTS
}

pub fn purchases() -> String {
    let mut rng = rng(8);
    let rows = (0..12 * CUSTOMERS).map(|row| {
        let customer = row % CUSTOMERS;
        let drawn = rng.random_range(0..SOLD_ITEMS);
        let item = if rng.random_bool(0.9) { in_department_of(customer, drawn) } else { drawn };
        format!("{customer},{item}\n")
    });
    "user,item\n".to_owned() + &rows.collect::<String>()
}

/// Only an item's tags show its department.
pub fn items(numbers: std::ops::Range<u32>) -> String {
    let rows = numbers.map(|item| {
        let price = if item % 11 == 0 { String::new() } else { (item * 37 % 101).to_string() };
        let colour = ["red", "green", "blue", "", "grey"][item as usize % 5];
        let tags = format!("dept{}|extra{}", item % DEPARTMENTS, item % 7);
        format!("{item},\"Thing {item}, size {item}\",{price},{colour},{tags},EUR\n")
    });
    "item,title,price,colour,tags,currency\n".to_owned() + &rows.collect::<String>()
}

pub fn customers(numbers: std::ops::Range<u32>) -> String {
    let rows = numbers.map(|customer| format!("{customer},{}\n", customer % DEPARTMENTS));
    "user,region_code\n".to_owned() + &rows.collect::<String>()
}
