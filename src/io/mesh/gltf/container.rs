//! Finds the JSON of a glTF or GLB file, and checks its version and extensions.

use super::document::Document;
use super::version1;
use crate::io::{Parsed, text};
use serde::Deserialize;

/// In memory, an object or array takes far more than its three bytes of text.
const MAX_CONTAINERS: usize = 1 << 24;
const MAX_CONTAINERS_IN_VERSION_1: usize = 1 << 21;

/// Extensions with these words in their names are read, or have no bearing on triangles at rest.
const UNDERSTOOD: [&str; 9] = [
    "EXT_mesh_gpu_instancing",
    "KHR_mesh_quantization",
    "mesh_primitive_restart",
    "animation",
    "light",
    "material",
    "technique",
    "texture",
    "xmp",
];

/// Read first, because version 1 has another structure.
#[derive(Deserialize)]
struct Versioned {
    asset: Asset,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asset {
    version: serde_json::Value,
    min_version: Option<String>,
}

/// Also returns a GLB file's binary part.
pub(super) fn read(bytes: &[u8]) -> Parsed<(Document, Option<&[u8]>)> {
    let (json, embedded) =
        if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    let document = read_json(text::decode(json).trim_end_matches('\0'))?;
    let is_understood = |name: &&String| UNDERSTOOD.iter().any(|word| name.contains(word));
    match document.extensions_required.iter().find(|name| !is_understood(name)) {
        Some(name) => Err(unread_extension(name)),
        None => Ok((document, embedded)),
    }
}

pub(super) fn unread_extension(name: &str) -> String {
    format!("it needs the extension {}, which is not read", text::quoted(name))
}

fn split_glb(bytes: &[u8]) -> Parsed<(&[u8], Option<&[u8]>)> {
    let word =
        |at: usize| bytes.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word) as usize);
    let chunk = |at: usize| word(at).and_then(|length| bytes.get(at + 8..)?.get(..length));
    let (version, length) = word(4).zip(word(8)).ok_or("the file ends in its header")?;
    if !(1..=2).contains(&version) {
        return Err(format!("GLB version {version} is not read, only 1 and 2"));
    }
    // Version 1's converter overstated the length.
    if version == 2 && length > bytes.len() {
        return Err(format!("the file ends at byte {} of {length}", bytes.len()));
    }
    let json = chunk(12).ok_or("the file ends in its JSON chunk")?;
    let next = 20 + json.len();
    if version == 1 {
        return Ok((json, Some(&bytes[next..])));
    }
    if bytes[16..20] != *b"JSON" {
        return Err("its first chunk is not JSON".into());
    }
    let has_binary = bytes.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((
        json,
        has_binary.then(|| chunk(next).ok_or("the file ends in its binary chunk")).transpose()?,
    ))
}

fn read_json(json: &str) -> Parsed<Document> {
    let invalid = |error: serde_json::Error| format!("invalid glTF: {error}");
    let containers = memchr::memchr2_iter(b'{', b'[', json.as_bytes()).count();
    let check = |limit| {
        crate::Error::check_limit("JSON objects and arrays", containers, limit)
            .map_err(|error| error.to_string())
    };
    check(MAX_CONTAINERS)?;
    let Asset { version, min_version } =
        serde_json::from_str::<Versioned>(json).map_err(invalid)?.asset;
    let unread = |version: &str| {
        Err(format!("glTF version {} is not read, only 1 and 2.0", text::quoted(version)))
    };
    let version = version.to_string();
    let version = version.trim_matches('"');
    match (version.split('.').next(), min_version) {
        (Some("1"), _) => {
            check(MAX_CONTAINERS_IN_VERSION_1)?;
            let upgraded = version1::upgrade(serde_json::from_str(json).map_err(invalid)?)?;
            serde_json::from_value(upgraded).map_err(invalid)
        }
        (Some("2"), Some(needed)) if needed != "2.0" => unread(&needed),
        (Some("2"), _) => serde_json::from_str(json).map_err(invalid),
        _ => unread(version),
    }
}
