//! `bindgen MODULE FOLDER` does what `wasm-bindgen --target web` does, and compiles far sooner than that
//! command, which brings a test runner and an HTTP stack with it.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let (module, folder) = arguments.next().zip(arguments.next()).ok_or("Usage: bindgen MODULE FOLDER")?;
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(false)
        .remove_name_section(true)
        .omit_default_module_path(true)
        .generate(&folder)?;
    Ok(())
}
