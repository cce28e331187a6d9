//! Writes `src/unicode/table.rs`. Run `cargo run -p xpia-tables` after a Unicode update.

mod classify;
mod equate;
mod render;

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../src/unicode/table.rs");

fn table() -> String {
    render::source(&classify::all(), &equate::wholes())
}

fn main() -> std::io::Result<()> {
    std::fs::write(TABLE, table())
}

#[test]
fn the_checked_in_table_is_current() {
    let stored = std::fs::read_to_string(TABLE).unwrap();
    assert!(
        stored.lines().eq(table().lines()),
        "src/unicode/table.rs is stale: run `cargo run -p xpia-tables`"
    );
}
