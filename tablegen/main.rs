//! The `foregone` program, with the games that come with it.

mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::BySize = allocator::BySize;

fn main() -> std::process::ExitCode {
    foregone::run(foregone::engine::Catalog::standard())
}
