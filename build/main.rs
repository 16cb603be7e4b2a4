mod lua;

use std::path::{Path, PathBuf};
use std::{env, fs};

const REDIS_BACK_END: &str = "src/backend/redis";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={REDIS_BACK_END}");
    if env::var("CARGO_CFG_TARGET_FAMILY").as_deref() != Ok("wasm") {
        napi_build::setup();
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));

    match lua::module(Path::new(REDIS_BACK_END)) {
        Ok(module) => fs::write(folder.join("lua.rs"), module)?,
        Err(problem) => println!("cargo::error={problem}"),
    }
    Ok(())
}
