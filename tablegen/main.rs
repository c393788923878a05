//! The `foregone` program, with the games that come with it.

/// The diagram method makes millions of short-lived batches; `docs/performance.md` has what this saves.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    foregone::run(foregone::engine::Catalog::standard())
}
