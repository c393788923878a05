//! The text protocols by which other programs drive this one, over standard input and output.

#[cfg(feature = "hex")]
pub mod htp;
#[cfg(feature = "hive")]
pub mod uhp;
