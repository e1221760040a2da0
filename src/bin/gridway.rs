//! The `gridway` command.

fn main() -> std::process::ExitCode {
    gridway::cli::main()
}
