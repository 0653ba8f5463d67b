//! A launch's JSON as a form, and back. It works on plain JSON, so that a wrong value survives until it is mended.

pub mod buffer;
mod fields;

use serde_json::{Map, Value, json};

pub use self::fields::{field, number_or};
use self::fields::{number, numbers};
use crate::view::{ArgumentForm, DispatchForm, LaunchForm, RegisterForm};

/// Those of one dispatch.
const DISPATCH_KEYS: [&str; 7] = ["entry", "grid", "workgroup", "cluster", "lds_bytes", "args", "registers"];

fn list<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object[key].as_array().into_iter().flatten()
}

pub fn from_json(launch: &Value) -> LaunchForm {
    let listed: Vec<_> = list(launch, "dispatches").map(dispatch_form).collect();
    LaunchForm {
        is_list: !listed.is_empty(),
        dispatches: if listed.is_empty() { vec![dispatch_form(launch)] } else { listed },
        selected: 0,
        buffers: list(launch, "buffers").map(buffer::from_json).collect(),
        stepping: field(&launch["stepping"]),
        max_instructions: field(&launch["max_instructions"]),
    }
}

fn dispatch_form(keys: &Value) -> DispatchForm {
    let sizes = |key: &str| [0, 1, 2].map(|axis| field(&keys[key][axis]));
    let registers = keys["registers"].as_object().into_iter().flatten();
    let counts_workgroups = keys["grid"].is_null() && !keys["workgroups"].is_null();
    DispatchForm {
        triton: keys.get("triton").map(Value::to_string).unwrap_or_default(),
        entry: field(&keys["entry"]),
        counts_workgroups,
        grid: sizes(if counts_workgroups { "workgroups" } else { "grid" }),
        workgroup: sizes("workgroup"),
        cluster: sizes("cluster"),
        lds_bytes: field(&keys["lds_bytes"]),
        arguments: list(keys, "args").map(argument_form).collect(),
        registers: registers.map(|(name, value)| register_form(name, value)).collect(),
    }
}

fn register_form(name: &str, value: &Value) -> RegisterForm {
    // Brackets tell a list of one lane from a value for all lanes.
    RegisterForm {
        name: name.into(),
        value: if value.is_array() { format!("[{}]", field(value)) } else { field(value) },
    }
}

fn argument_form(argument: &Value) -> ArgumentForm {
    let (kind, value) = match argument.as_object().and_then(|keys| keys.iter().next()) {
        Some((kind, value)) if argument["buffer"].is_null() => (kind.as_str(), value),
        _ => ("buffer", argument),
    };
    ArgumentForm { label: String::new(), kind: kind.into(), value: field(value) }
}

/// JSON can hold a wrong value until it is mended, but not one key twice.
pub fn check(form: &LaunchForm) -> Result<(), String> {
    form.dispatches.iter().try_for_each(|dispatch| {
        let mut names = std::collections::BTreeSet::new();
        let mut named = dispatch.registers.iter().map(|register| register.name.trim()).filter(|name| !name.is_empty());
        named.find(|name| !names.insert(*name)).map_or(Ok(()), |name| Err(format!("`{name}` has a row already.")))
    })
}

/// Keys that the form does not show, such as `trap`, stay as they are in `launch`.
pub fn merge(form: &LaunchForm, launch: &mut Map<String, Value>) {
    let mut dispatches = form.dispatches.iter().map(dispatch_json);
    launch.retain(|key, _| {
        !["dispatches", "workgroups", "triton"].contains(&key.as_str()) && !DISPATCH_KEYS.contains(&key.as_str())
    });
    match form.is_list {
        true => drop(launch.insert("dispatches".into(), dispatches.collect())),
        false => launch.extend(dispatches.next().unwrap_or_default()),
    }
    let keys = [
        ("buffers", form.buffers.iter().map(buffer::to_json).collect()),
        ("stepping", number(&form.stepping)),
        ("max_instructions", number(&form.max_instructions)),
    ];
    launch.extend(keys.map(|(key, value)| (key.to_owned(), value)));
    launch.retain(|_, value| !is_blank(value));
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || *value == json!([]) || *value == json!({}) || *value == json!("")
}

fn dispatch_json(dispatch: &DispatchForm) -> Map<String, Value> {
    let named = dispatch.registers.iter().filter(|register| !register.name.trim().is_empty());
    let registers = named.map(|register| (register.name.trim().to_owned(), register_value(&register.value)));
    let values = [
        dispatch.entry.as_str().into(),
        sizes(&dispatch.grid),
        sizes(&dispatch.workgroup),
        sizes(&dispatch.cluster),
        number(&dispatch.lds_bytes),
        dispatch.arguments.iter().map(argument_json).collect(),
        Value::Object(registers.collect()),
    ];
    let keys = DISPATCH_KEYS.map(|key| if key == "grid" && dispatch.counts_workgroups { "workgroups" } else { key });
    let triton = ("triton", serde_json::from_str(&dispatch.triton).unwrap_or_default());
    let all = keys.into_iter().zip(values).chain([triton]);
    all.filter(|(_, value)| !is_blank(value)).map(|(key, value)| (key.to_owned(), value)).collect()
}

fn sizes(axes: &[String; 3]) -> Value {
    if axes.iter().all(|axis| axis.trim().is_empty()) {
        return Value::Null;
    }
    axes.iter().map(|axis| number_or(axis, 1)).collect()
}

fn pointer(text: &str) -> Value {
    match text.rsplit_once('+') {
        Some((buffer, offset)) => json!({"buffer": buffer.trim(), "offset": number_or(offset, 0)}),
        None => json!({"buffer": text.trim()}),
    }
}

fn register_value(text: &str) -> Value {
    if text.contains([',', '[']) {
        numbers(text)
    } else if text.trim().starts_with(|it: char| it.is_alphabetic() || it == '_') && text.trim().parse::<f64>().is_err()
    {
        pointer(text)
    } else {
        number_or(text, 0)
    }
}

fn argument_json(argument: &ArgumentForm) -> Value {
    match argument.kind.as_str() {
        "buffer" => pointer(&argument.value),
        "bytes" => json!({"bytes": argument.value.trim()}),
        kind => json!({kind: number_or(&argument.value, 0)}),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::launch_text::pretty;

    #[test]
    fn a_launch_survives_the_form() {
        let launch = json!({
            "entry": "saxpy", "grid": [1000, 2, 1], "workgroup": [64, 1, 1], "cluster": [2, 1, 1], "lds_bytes": "0x100",
            "buffers": [
                {"name": "x", "type": "f32", "count": 1000, "init": "iota"},
                {"name": "y", "type": "u8", "file": "y.bin"},
                {"name": "z", "type": "f16", "values": [1, -2.5, "nan"], "address": "0x700000001000"},
                {"name": "w", "type": "u32", "count": "many", "fill": "0xdeadbeef"},
                {"name": "v", "file": "v.npy", "raw": true, "shape": [], "expect": {"file": "e", "rtol": 1e-5, "raw": true}},
                {"name": "u", "type": "e4m3", "shape": [2, 1], "expect": {"values": [1, "nan"], "atol": 0.5}}
            ],
            "args": [{"buffer": "x"}, {"buffer": "y", "offset": 3}, {"f32": 2.0}, {"bytes": "0010"}],
            "registers": {"m0": "0x10000", "s[8:9]": {"buffer": "w"}, "v1": 7, "v2": [0, 4, 8], "v3": [5]},
            "trap": {"doorbell": 5}, "stepping": "a0", "max_instructions": 1000
        });
        let mut merged = json!({"entry": "saxpy", "trap": {"doorbell": 5}, "args": [1]}).as_object().cloned().unwrap();
        merge(&from_json(&launch), &mut merged);
        assert_eq!(serde_json::from_str::<Value>(&pretty(&merged)).unwrap(), launch);
    }

    #[test]
    fn a_grid_in_workgroups_and_tritons_metadata_survive_the_form() {
        let dispatch = json!({"workgroups": [4, 1, 1], "triton": {"num_warps": 4, "shared": 0}});
        for launch in [json!({"dispatches": [dispatch]}), dispatch] {
            let mut merged = json!({"workgroups": [9], "triton": "old.json"}).as_object().cloned().unwrap();
            merge(&from_json(&launch), &mut merged);
            assert_eq!(Value::Object(merged), launch);
        }
    }
}
