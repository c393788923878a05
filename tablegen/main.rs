//! The `foregone` program, with the games that come with it.

fn main() -> std::process::ExitCode {
    foregone::run(foregone::engine::Catalog::standard())
}
