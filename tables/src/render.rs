//! Prints the classes as Rust source.

use std::collections::{BTreeMap, BTreeSet};

use crate::classify::Class;

pub fn source(characters: &[(char, Class)], wholes: &BTreeMap<char, String>) -> String {
    let classes: BTreeSet<&Class> = characters.iter().map(|(_, class)| class).collect();
    let classes: Vec<&Class> = classes.into_iter().collect();
    let class_items =
        classes.iter().map(|class| format!("Class::new({:?}, {:?})", class.role, class.readings.join(",")));
    let runs = characters.chunk_by(|a, b| a.1 == b.1).map(|run| {
        let (first, class) = &run[0];
        let index = classes.partition_point(|other| *other < class);
        format!("(0x{:X}, {index})", u32::from(*first))
    });
    let openers = characters
        .iter()
        .filter(|(_, class)| class.role.opens())
        .map(|(c, _)| format!("'{}'", c.escape_unicode()));
    let wholes = wholes
        .iter()
        .map(|(part, wholes)| format!("('{}', \"{}\")", part.escape_unicode(), wholes.escape_unicode()));
    let (major, minor, _) = unicode_security::UNICODE_VERSION;
    format!(
        "// @generated from Unicode {major}.{minor} data by `cargo run -p xpia-tables`. Do not edit.\n\n\
         use super::Class;\nuse super::Role::{{Angle, Delimiter, LessThan, Plain, Square}};\n\n\
         pub(crate) const OPENERS: &[char] = &[\n{}];\n\n\
         pub(super) static CLASSES: &[Class] = &[\n{}];\n\n\
         /// The first code point of each run, and the run's index in `CLASSES`.\n\
         pub(super) const RUNS: &[(u32, u16)] = &[\n{}];\n\n\
         /// Each sign or mark, with the other characters whose decomposition holds it.\n\
         pub(super) static WHOLES: &[(char, &str)] = &[\n{}];\n",
        rows(openers, 8),
        rows(class_items, 3),
        rows(runs, 8),
        rows(wholes, 2),
    )
}

fn rows(items: impl Iterator<Item = String>, per_row: usize) -> String {
    let items: Vec<String> = items.collect();
    let rows = items.chunks(per_row).map(|row| format!("    {},\n", row.join(", ")));
    rows.collect()
}
