//! Lets the binary find a prebuilt DuckDB with no environment set.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=DUCKDB_LIB_DIR");
    if let (Ok(folder), Err(_)) = (env::var("DUCKDB_LIB_DIR"), env::var("CARGO_FEATURE_BUNDLED")) {
        // Beside the binary first, which is where a release archive keeps it.
        let beside =
            if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "macos") { "@loader_path" } else { "$ORIGIN" };
        println!("cargo::rustc-link-arg=-Wl,-rpath,{beside},-rpath,{folder}");
    }
}
