//! Lines whose values have names: JSON Lines, and the dictionaries that end networkx's lines.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

type Text<'a> = Cow<'a, [u8]>;

/// The keys and values of a JSON object, in their order. A number keeps its digits.
pub struct JsonObject<'a>(pub Vec<(Text<'a>, Text<'a>)>);

impl<'a> JsonObject<'a> {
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
pub fn dictionary_keys(dictionary: &[u8]) -> impl Iterator<Item = &[u8]> {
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
