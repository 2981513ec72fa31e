//! Lines whose values have names: JSON Lines, and the dictionaries that end networkx's lines.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::foreign;
use crate::io::edges::rule::sample::{SAMPLE_COLUMNS, Sample, cells};
use crate::io::text::sample::Row;

type Text<'a> = Cow<'a, [u8]>;

/// The keys and values of a JSON object, in their order. A number keeps its digits.
pub struct JsonObject<'a>(Vec<(Text<'a>, Text<'a>)>);

impl<'a> JsonObject<'a> {
    /// Empty if the key is missing.
    pub fn get(&self, name: &str) -> &[u8] {
        self.0
            .iter()
            .find(|(key, _)| **key == *name.as_bytes())
            .map_or_default(|(_, value)| &**value)
    }

    pub fn parse(line: &'a [u8]) -> Result<Self, String> {
        serde_json::from_slice(line).map_err(|cause| {
            format!("this is not one JSON object; the fault is at character {}", cause.column())
        })
    }
}

impl<'de> Deserialize<'de> for JsonObject<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(JsonObject(Vec::new()))
    }
}

impl<'de> Visitor<'de> for JsonObject<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            let [key, value] =
                [key, value].map(|raw| as_text(raw).map_err(serde::de::Error::custom));
            self.0.push((key?, value?));
        }
        Ok(self)
    }
}

/// A string without its quotes, nothing for null, and anything else as it is written.
fn as_text(value: &RawValue) -> serde_json::Result<Text<'_>> {
    Ok(match value.get().as_bytes() {
        b"null" => Text::default(),
        [b'"', inside @ .., b'"'] if !inside.contains(&b'\\') => inside.into(),
        [b'"', ..] => serde_json::from_str::<String>(value.get())?.into_bytes().into(),
        written => written.into(),
    })
}

/// The keys of `{'weight': np.float64(0.5), 'day': '2024-12-31'}`.
fn dictionary_keys(dictionary: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = memchr::memmem::find_iter(dictionary, b"':");
    ends.filter_map(|end| dictionary[..end].rsplit(|&byte| byte == b'\'').next())
}

/// The value under one of those keys, without its wrapping.
pub fn dictionary_value<'a>(dictionary: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let label = format!("'{key}':");
    let rest = &dictionary[memchr::memmem::find(dictionary, label.as_bytes())? + label.len()..];
    let value = rest.split(|byte| b",}".contains(byte)).next()?.trim_ascii();
    let wrapped = value.strip_suffix(b")").and_then(|call| call.split(|&byte| byte == b'(').nth(1));
    wrapped.unwrap_or(value).split(|&byte| byte == b'\'').find(|part| !part.is_empty())
}

/// Adds the keys that `names` lacks.
fn add_names(names: &mut Vec<String>, keys: impl Iterator<Item = impl AsRef<[u8]>>) {
    for key in keys {
        let key = String::from_utf8_lossy(key.as_ref());
        if names.len() < SAMPLE_COLUMNS && !names.iter().any(|name| *name == key) {
            names.push(key.into_owned());
        }
    }
}

pub fn sample_of_dictionaries(data: &[Row]) -> Sample {
    let mut names = vec!["source".to_owned(), "target".to_owned()];
    add_names(&mut names, data.iter().flat_map(|row| dictionary_keys(row.field(2))));
    // The weight is the third column, as it is in a file without dictionaries.
    names[2..].sort_by_key(|name| name != "weight");
    let cells_of = |row: &Row| {
        let values =
            names[2..].iter().map(|key| dictionary_value(row.field(2), key).unwrap_or_default());
        cells(&[row.field(0), row.field(1)].into_iter().chain(values).collect::<Vec<_>>())
    };
    let rows = data.iter().map(cells_of).collect();
    let width = names.len();
    let mut sample = Sample::new(names, rows, width);
    sample.starts_with_ids = true;
    sample
}

/// `head` is the first lines of the file, and `later` are lines from further on.
pub fn sample_of_json(head: &[u8], later: &[&[u8]]) -> Result<Sample, String> {
    const HEAD_ROWS: usize = 1000;
    let lines = head.split(|&byte| byte == b'\n').take(HEAD_ROWS).chain(later.iter().copied());
    // Reading reports a faulty line.
    let objects: Vec<_> = lines.filter_map(|line| JsonObject::parse(line).ok()).collect();
    let is_document = |JsonObject(entries): &JsonObject| {
        let values = || entries.iter().map(|(_, value)| value);
        values().all(|value| value.starts_with(b"[")) || values().any(|value| value.contains(&b'{'))
    };
    if objects.len() <= 1 && objects.iter().all(is_document) {
        return Err(foreign::JSON_DOCUMENT.into());
    }
    let mut names = Vec::new();
    add_names(
        &mut names,
        objects.iter().flat_map(|JsonObject(entries)| entries).map(|(key, _)| key),
    );
    let cells_of =
        |object: &JsonObject| cells(&names.iter().map(|name| object.get(name)).collect::<Vec<_>>());
    let rows = objects.iter().map(cells_of).collect();
    let width = names.len();
    Ok(Sample::new(names, rows, width))
}
