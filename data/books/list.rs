// The opening books that are built into the program. Each is a file of under 1 MB in this folder,
// and a line here with the command that builds it.
[
    book!("hex_7x7.book.plies-2.fgt", "foregone solve hex:7x7 --plies 2"),
    book!("hex_8x8.book.plies-1.fgt", "foregone solve hex:8x8 --plies 1"),
]
