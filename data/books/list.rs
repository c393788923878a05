// The opening books that are built into the program. Each is a file of under 1 MB in this folder,
// and a line here with the command that builds it.
[
    book!("hex_7x7.book.plies-1.fgt", "foregone solve hex:7x7 --plies 1"),
]
