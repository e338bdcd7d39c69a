//! A real editor. `NVIM` may name one other than `nvim`.

use std::{env, fs, process::Command};

const KERNEL: &str = "typedef struct { float mass; float3 speed; } Body;
kernel void step(global Body *bodies) {
    /* é😀 */ bodies->mass = lenght(bodies->speed);
}
";

#[test]
fn neovim_gets_diagnostics_completion_hover_and_definition() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("step.cl"), KERNEL).unwrap();
    fs::write(folder.path().join("session.lua"), include_str!("session.lua")).unwrap();
    let mut neovim = Command::new(env::var_os("NVIM").unwrap_or("nvim".into()));
    neovim.args(["--headless", "--clean", "-n", "step.cl", "-c", "luafile session.lua", "-c", "qall!"]);
    neovim.current_dir(&folder).env("OXCL", env!("CARGO_BIN_EXE_oxcl"));
    neovim.envs(["XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"].map(|name| (name, folder.path())));
    let output = neovim.output().expect("Neovim is installed: see scripts/install-test-tools");
    let seen = fs::read_to_string(folder.path().join("seen.txt"));
    assert_eq!(
        seen.unwrap_or_else(|_| panic!("{output:?}")).lines().collect::<Vec<_>>(),
        [
            "diagnostic: lenght: call to undeclared function 'lenght'",
            "diagnostics after the fix: 0",
            "completion: mass speed",
            "hover: float length(float3 p)",
            "definition: speed; } Body;",
        ]
    );
}
